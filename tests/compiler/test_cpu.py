"""The kernel cache, and what compiled code does beyond arithmetic."""

import numpy as np
import pytest

import lsopt
from lsopt.compiler import cache
from lsopt.compiler.cpu import compile_program
from lsopt.compiler.program import Program


def test_any_damage_to_a_cached_file_rebuilds_it(tmp_path, monkeypatch):
    monkeypatch.setenv("LSOPT_CACHE", str(tmp_path))
    rng, built = np.random.default_rng(0), []
    content = rng.bytes(10_000)

    def fetch(name="kernel"):
        return cache.cached(name, lambda: built.append(name) or content)

    assert (fetch(), fetch(), len(built)) == (content, content, 1)
    intact = (tmp_path / "kernel").read_bytes()
    flipped = [intact[:at] + bytes([intact[at] ^ 1]) + intact[at + 1 :] for at in (0, 31, 32, 9_000)]
    for count, damaged in enumerate([b"", intact[:-1], intact + b"\0", *flipped], 2):
        (tmp_path / "kernel").write_bytes(damaged)
        assert (fetch(), fetch(), len(built)) == (content, content, count)
    (tmp_path / "kernel").rename(tmp_path / "another")
    assert (fetch("another"), built[-1]) == (content, "another")


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("LSOPT_CACHE", str(tmp_path / "file" / "cache"))
    assert cache.cached("kernel", lambda: b"code") == b"code"


LARGE = np.arange(300_000.0)


def unusual(numbers, job):
    numbers[job] = LARGE[299_000 + job] + 0 * np.random.random()
    if job == 2:
        raise ValueError("too far")


def test_a_kernel_may_raise_and_read_a_large_constant(tmp_path, monkeypatch):
    monkeypatch.setenv("LSOPT_CACHE", str(tmp_path))
    program, numbers = Program(), np.zeros((1, 4))
    program.call(unusual, program.row("numbers", "0"), "job")
    kernel = compile_program(program, [numbers])
    with pytest.raises(ValueError, match="too far"):
        kernel(0, 4, 1, numbers)
    assert numbers.tolist() == [[299_000, 299_001, 299_002, 0]]
    assert not list(tmp_path.iterdir()), "the code holds the constant's address in this process"
    for wrong in (numbers.astype(np.float32), np.zeros((2, 8))[:, ::2]):
        with pytest.raises(TypeError, match=r"array of float64|not C contiguous"):
            kernel.bind([wrong])


def test_printing_is_refused():
    """Compiled, it would wait for the GIL for ever."""
    program = Program()
    program.call(lambda number: print(number), program.item("numbers", 0))
    with pytest.raises(lsopt.PluginError, match="cannot print"):
        compile_program(program, [np.zeros(1)])
