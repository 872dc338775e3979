"""`lsopt solve --dimacs`: the lines and exit codes of the MaxSAT Evaluation."""

import contextlib
import dataclasses
import os
import signal
import socket
import threading
from collections.abc import Iterator

import click

import lsopt

EXIT_CODES = {"UNKNOWN": 0, "SATISFIABLE": 10, "UNSATISFIABLE": 20, "OPTIMUM FOUND": 30}
_FAILURE = 1
_GRACE_SECONDS = 0.5  # for the search to end by itself after a signal. The Evaluation allows one second
_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Answer:
    """Prints an `o` line for each better solution, then the `s` and `v` lines once."""

    def __init__(self, out: str | None, seed: int) -> None:
        self._out, self._seed = out, seed
        self._best: lsopt.Solution | None = None
        self._lock = threading.Lock()
        self._finished = threading.Event()

    def improved(self, best: "lsopt.Solution") -> None:
        with self._lock:
            self._best = best
            if best.feasible and not self._finished.is_set():
                _print(f"o {best.objective_text}")

    def finish(self, solution: "lsopt.Solution", comment: str) -> int:
        """Print the answer, and return its exit code."""
        with self._lock:
            self._finished.set()
            return _print_answer(solution, comment)

    @contextlib.contextmanager
    def ready_for_signals(self) -> Iterator[None]:
        """Answer soon after Ctrl-C or SIGTERM, even if the main thread is reading or compiling.

        Python runs a signal's handler only when that thread gets to it, but writes to a socket at once.
        """
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        receiver, sender = socket.socketpair()
        sender.setblocking(False)
        handlers = {number: signal.signal(number, lambda *_: None) for number in _SIGNALS}
        previous = signal.set_wakeup_fd(sender.fileno())
        threading.Thread(target=self._listen, args=(receiver,), daemon=True).start()
        try:
            yield
        finally:
            signal.set_wakeup_fd(previous)
            for number, handler in handlers.items():
                signal.signal(number, handler)
            sender.close()

    def _listen(self, receiver: socket.socket) -> None:
        with receiver:  # until the sender closes, since Python reports a signal that it cannot pass on
            while received := receiver.recv(1):
                if received[0] in _SIGNALS and not self._finished.wait(_GRACE_SECONDS):
                    self._answer_and_exit()

    def _answer_and_exit(self) -> None:
        with self._lock:
            if not self._finished.is_set():
                code = _print_answer(self._best, "Interrupted.")
                os._exit(code if self._save_best() else _FAILURE)

    def _save_best(self) -> bool:
        """Write `--out`, since `solve` will not get to it. False if that failed."""
        try:
            if self._out and self._best:
                dataclasses.replace(self._best, stopped="interrupted", seed=self._seed).save(self._out)
        except lsopt.UnwrittenError as error:
            with contextlib.suppress(OSError):
                click.echo(f"Error: {error}", err=True)
            return False
        return True


def _print_answer(solution: "lsopt.Solution | None", comment: str) -> int:
    if solution and solution.feasible:
        status, values = "OPTIMUM FOUND" if solution.optimal else "SATISFIABLE", f"\nv {solution.text}"
    else:
        # At its bound, a formula is still infeasible only if it has an empty hard clause.
        refuted = solution and solution.stopped in ("infeasible", "bound")
        status, values = "UNSATISFIABLE" if refuted else "UNKNOWN", ""
    _print(f"c {comment}\ns {status}{values}")
    return EXIT_CODES[status]


def _print(lines: str) -> None:
    """A reader that has gone, such as `head`, must not end the search before its solution is written."""
    with contextlib.suppress(BrokenPipeError):
        click.echo(lines)
