"""Turns a kernel's PTX into a function that runs one thread until it has to wait for others."""

import ctypes
import enum
import re

import llvmlite.binding as llvm

from lsopt.compiler import passes
from stand_in_gpu.instructions import Instructions

CELLS = (
    "resume",
    "executed",
    "members",
    "sent",
    "from",
    "width",
    "received",
    "%tid.x",
    "%ntid.x",
    "%ctaid.x",
)
"""The first cells of a thread's memory. Its registers follow, and then its local memory."""
RESUME, EXECUTED, MEMBERS, SENT, FROM, WIDTH, RECEIVED, TID, NTID, CTAID = range(len(CELLS))


class Stop(enum.IntEnum):
    """Why a thread has stopped."""

    END = 0
    BARRIER = 1
    SHUFFLE = 2
    BALLOT = 3
    TRAP = 4
    UNKNOWN = 5


class Thread:
    """`run(cells, arguments)` returns a Stop. The cell RESUME then holds the number of its statement."""

    def __init__(self, ptx):
        self._tables = {
            name: (ctypes.c_uint8 * int(size))(*map(int, values.split(",")))
            for name, size, values in re.findall(r"\.(?:global|const) .*\.b8 (\S+)\[(\d+)\] = \{(.*)\}", ptx)
        }
        for name, size in re.findall(
            r"\.shared .*\.b8 (\S+)\[(\d+)\]", ptx
        ):  # blocks take turns, so one will do
            self._tables[name] = (ctypes.c_uint8 * int(size))()
        symbols = {name: str(ctypes.addressof(table)) for name, table in self._tables.items()}
        body = re.search(r"\.entry kernel\(.*?\n\{\n(.*?)\n\}\n", ptx, re.DOTALL)[1]
        depot = re.search(r"\.local .* (\w+)\[(\d+)\]", body)
        self._code = code = Instructions(
            {name: k for k, name in enumerate(CELLS)}, symbols | {depot and depot[1]: "%depot"}
        )
        self.statements, self._stops, self._uncounted = _statements(body), [], 0
        for number, statement in enumerate(self.statements, 1):
            self._translate(number, statement)
        self.size = len(code.cells) + (int(depot[2]) // 8 + 1 if depot else 0)
        resumes = " ".join(f"i64 {number}, label %after{number}" for number in self._stops)
        module = "\n".join(
            [
                "define i32 @run(ptr %cells, ptr %arguments) {",
                f"%local = getelementptr i64, ptr %cells, i64 {len(code.cells)}",
                "%depot = ptrtoint ptr %local to i64",
                "%resume = load i64, ptr %cells",
                f"switch i64 %resume, label %start [{resumes}]",
                "start:",
                *code.lines,
                "unreachable\n}",
            ]
        )
        self._engine = llvm.create_mcjit_compiler(passes.parse(module), passes.host_machine(0))
        self._engine.finalize_object()
        prototype = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_size_t, ctypes.c_size_t)
        self.run = prototype(self._engine.get_function_address("run"))

    def _count(self):
        """Add the instructions since the last call to the thread's count."""
        code = self._code
        code.write("executed", "u64", code.let(f"add i64 {code.read('executed', 'u64')}, {self._uncounted}"))
        self._uncounted = 0

    def _translate(self, number, statement):
        code = self._code
        if statement.endswith(":"):
            self._count()
            code.lines += f"br label %{statement[:-1]}", statement
            return
        self._uncounted += 1
        negated, guard, opcode, rest = re.fullmatch(
            r"(?:@(!?)(\S+)\s+)?(\S+)\s*(.*)", statement, re.DOTALL
        ).groups()
        if guard:
            self._count()
            targets = [f"label %do{number}", f"label %skip{number}"][:: -1 if negated else 1]
            code.lines += f"br i1 {code.read(guard, 'pred')}, {', '.join(targets)}", f"do{number}:"
        self._execute(number, opcode, [part.strip() for part in re.findall(r"\s*\{[^}]*\}|[^,]+", rest)])
        if guard:
            code.lines += f"br label %skip{number}", f"skip{number}:"

    def _execute(self, number, opcode, operands):
        code = self._code
        if opcode.startswith("bra"):
            self._count()
            code.lines += f"br label %{operands[0]}", f"after{number}:"
        elif opcode in ("ret", "exit", "trap"):
            self._stop(number, Stop.TRAP if opcode == "trap" else Stop.END)
        elif opcode == "bar.warp.sync":
            self._stop(number, Stop.BARRIER, members=operands[0])
        elif opcode == "shfl.sync.idx.b32":
            self._stop(
                number,
                Stop.SHUFFLE,
                **dict(zip(("sent", "from", "width", "members"), operands[1:], strict=True)),
            )
            code.write(operands[0], "b32", code.read("received", "b32"))
        elif opcode == "vote.sync.ballot.b32":
            code.write("sent", "b32", code.let(f"zext i1 {code.read(operands[1], 'pred')} to i32"))
            self._stop(number, Stop.BALLOT, members=operands[2])
            code.write(operands[0], "b32", code.read("received", "b32"))
        else:
            written = len(code.lines)
            try:
                code.translate(opcode, operands)
            except (KeyError, ValueError, IndexError):  # a fault only if a thread gets here
                del code.lines[written:]
                self._stop(number, Stop.UNKNOWN)

    def _stop(self, number, why, **given):
        code = self._code
        self._count()
        for cell, operand in (given | {"resume": str(number)}).items():
            code.write(cell, "b32", code.read(operand, "b32"))
        code.lines += f"ret i32 {why.value}", f"after{number}:"
        self._stops.append(number)


def _statements(body):
    """The labels and the instructions, without comments, declarations or the braces of scopes."""
    body = re.sub(r"//.*", "", body)
    found = (
        part.strip("{} \t\n") if part.endswith(":") else part.lstrip("{} \t\n")
        for part in re.findall(r"[^;:]*[;:]", body)
    )
    return [part.removesuffix(";").strip() for part in found if not part.startswith(".")]
