"""Rewrites a function on vectors into the code of one thread, which holds one lane of each vector."""

import re

from lsopt.compiler.cuda.barriers import Memory
from lsopt.compiler.cuda.listing import Instruction, Listing, split
from lsopt.compiler.cuda.warp import Helpers
from lsopt.errors import PluginError
from lsopt.lanes import PADDING

_VECTOR = re.compile(r"<(\d+) x (\w+)>")
_LITERAL = re.compile(r"<(i\d+|float|double) [^<>]*>")
_UNDEFINED = ("poison", "undef")
_BARRIER = "call void @warp.barrier()"


class Unsupported(PluginError):
    def __init__(self, item: Instruction) -> None:
        super().__init__(f"A kernel does not compile for a GPU: lsopt cannot spread `{item}` over threads.")


class ThreadCode:
    """`lines` are the blocks of the new function, and `helpers` what they call."""

    def __init__(self, listing: Listing, memory: Memory, places: int) -> None:
        self.helpers, self._memory = Helpers(places), memory
        self._constants: dict[str, str] = {}
        self._opening = ["%lane = call i32 @warp.lane()", "%lane.wide = zext i32 %lane to i64"]
        self._made = 0
        self._same_in_all_lanes = {
            item.result
            for item in listing.instructions()
            if item.opcode == "insertelement" and item.parts[0].endswith(_UNDEFINED)
        }
        barriers = memory.barriers()
        self.lines: dict[str, list[str]] = {}
        for label, block in listing.blocks.items():
            self._out = self.lines[label] = []
            for at, instruction in enumerate(block):
                if (label, at) in barriers:
                    self._out.append(_BARRIER)
                self._rewrite(instruction)
            if any(instruction.opcode == "park" for instruction in block):
                self._out.insert(-1, _BARRIER)
        self.lines[listing.entry][:0] = self._opening

    def _let(self, expression: str, lines: list[str] | None = None) -> str:
        self._made += 1
        (self._out if lines is None else lines).append(f"%thread.{self._made} = {expression}")
        return f"%thread.{self._made}"

    def _rewrite(self, item: Instruction) -> None:
        vectors = _VECTOR.findall(item.rest)
        if item.opcode == "alloca":
            self._out.append(str(item))
        elif item.opcode in ("park", "recall"):
            self._parked(item)
        elif any(int(lanes) > PADDING for lanes, _ in vectors):
            raise Unsupported(item)
        elif item.opcode in ("load", "store"):
            self._access(item)
        elif item.is_load or item.is_store:
            self._masked_access(item, int(vectors[0][0]), vectors[0][1])
        elif item.opcode == "call" and self._memory.touched(item) and item.callee != "lsopt.clear":
            raise Unsupported(item)
        elif vectors:
            lanes, kind = int(vectors[0][0]), vectors[0][1]
            across = getattr(self, f"_{item.opcode}", None)
            expression = across(item, lanes, kind) if across else None
            self._out.append(f"{item.result} = {expression}" if expression else self._one_lane(str(item)))
        else:
            self._out.append(str(item))

    def _one_lane(self, text: str) -> str:
        """Most instructions treat each lane alone, so only their types and constants change."""
        text = _LITERAL.sub(lambda found: self._constant(found[1], _elements(found[0])), text)
        text = re.sub(r"splat \(\w+ ([^()]+)\)", r"\1", text)
        text = re.sub(r"@llvm\.[\w.]+", lambda found: re.sub(r"\.v\d+([if]\d+)", r".\1", found[0]), text)
        return _VECTOR.sub(r"\2", text)

    def _value(self, operand: str) -> str:
        """This thread's lane of an operand, without its type."""
        return self._one_lane(operand).rpartition(" ")[2]

    def _constant(self, kind: str, values: dict[int, str]) -> str:
        """The value that a constant has in this thread's lane. Lanes that are left out may get any."""
        if len(set(values.values())) <= 1:
            return next(iter(values.values()), "zeroinitializer")
        key = repr((kind, values))
        if key not in self._constants:
            lane = {"i32": "%lane", "i64": "%lane.wide"}.get(kind)
            if lane and (line := _line_through(values)):
                product = self._let(f"mul {kind} {lane}, {line[0]}", self._opening)
                result = self._let(f"add {kind} {product}, {line[1]}", self._opening)
            else:
                result = values[min(values)]
                for at in sorted(values)[1:]:
                    if values[at] != values.get(at - 1):
                        reached = self._let(f"icmp uge i32 %lane, {at}", self._opening)
                        result = self._let(
                            f"select i1 {reached}, {kind} {values[at]}, {kind} {result}", self._opening
                        )
            self._constants[key] = result
        return self._constants[key]

    def _access(self, item: Instruction) -> None:
        vector, address, acts = _VECTOR.match(item.rest), item.address, "true"
        operand, alignment = self._one_lane(item.parts[0]), item.parts[2:]
        if vector:
            lane, alignment = "%lane", []
            if int(vector[1]) < PADDING:
                acts = self._let(f"icmp ult i32 %lane, {vector[1]}")
                lane = self._let(f"select i1 {acts}, i32 %lane, i32 0")
            address = self._let(f"getelementptr {vector[2]}, ptr {address}, i32 {lane}")
        elif _VECTOR.search(item.parts[0]):
            raise Unsupported(item)
        elif item.opcode == "store" and self._memory.touched(item):
            acts = self._let("icmp eq i32 %lane, 0")
        if item.opcode == "load":
            constant = ["!invariant.load !{}"] * self._memory.reads_constants(item)
            self._out.append(
                ", ".join([f"{item.result} = load {operand}", f"ptr {address}", *alignment, *constant])
            )
        elif acts == "true":
            self._out.append(", ".join([f"store {operand}", f"ptr {address}", *alignment]))
        else:
            store = self.helpers.store_if(operand.split()[0])
            self._out.append(f"call void {store}(i1 {acts}, {operand}, ptr {address})")

    def _parked(self, item: Instruction) -> None:
        """A pointer is kept as one into global memory, so that its loads and stores stay of that kind."""
        place, operand = item.parts
        kind = operand.split()[0]
        address = self._let(f"call ptr @warp.place(i32 {place})")
        if item.opcode == "park":
            if kind == "ptr":
                pointer = self._let(f"addrspacecast {operand} to ptr addrspace(1)")
                kind, operand = "i64", "i64 " + self._let(f"ptrtoint ptr addrspace(1) {pointer} to i64")
            first = self._let("icmp eq i32 %lane, 0")
            self._out.append(f"call void {self.helpers.store_if(kind)}(i1 {first}, {operand}, ptr {address})")
        elif kind == "ptr":  # volatile, or the value would be loaded once and held after all
            pointer = self._let(f"load volatile ptr addrspace(1), ptr {address}")
            self._out.append(f"{item.result} = addrspacecast ptr addrspace(1) {pointer} to ptr")
        else:
            self._out.append(f"{item.result} = load volatile {kind}, ptr {address}")

    def _masked_access(self, item: Instruction, lanes: int, kind: str) -> None:
        """The operands end with the mask, and for a load then with the value of the lanes that are off."""
        if lanes != PADDING:
            raise Unsupported(item)
        address = item.address
        if item.callee.startswith(("llvm.masked.load", "llvm.masked.store")):
            address = self._let(f"getelementptr {kind}, ptr {address}, i32 %lane")
        if item.is_load:
            acts, otherwise = map(self._value, item.parts[-2:])
            load = self.helpers.load_if(kind)
            self._out.append(
                f"{item.result} = call {kind} {load}(i1 {acts}, {kind} {otherwise}, ptr {address})"
            )
            return
        acts, value = self._value(item.parts[-1]), self._value(item.parts[0])
        store = f"call void {self.helpers.store_if(kind)}(i1 {{}}, {kind} {value}, ptr {address})".format
        if item.callee.startswith("llvm.masked.scatter"):
            # Of several lanes with one address the last must win, so they take turns.
            for lane in range(lanes):
                turn = self._let(f"icmp eq i32 %lane, {lane}")
                self._out += store(self._let(f"and i1 {acts}, {turn}")), _BARRIER
        else:
            self._out.append(store(acts))

    def _from_lane(self, operand: str, kind: str, lane: str) -> str:
        """The value that another thread has of an operand."""
        value = self._value(operand)
        if not value.startswith("%") or value in self._same_in_all_lanes:
            return value
        return self._let(f"call {kind} {self.helpers.shuffle(kind)}({kind} {value}, i32 {lane})")

    def _index(self, operand: str) -> str:
        kind, value = operand.split()
        return value if kind == "i32" or value.isdigit() else self._let(f"trunc {kind} {value} to i32")

    def _extractelement(self, item: Instruction, lanes: int, kind: str) -> str:
        return _copy(kind, self._from_lane(item.parts[0], kind, self._index(item.parts[1])))

    def _insertelement(self, item: Instruction, lanes: int, kind: str) -> str:
        if item.result in self._same_in_all_lanes:
            return _copy(kind, self._value(item.parts[1]))
        here = self._let(f"icmp eq i32 %lane, {self._index(item.parts[2])}")
        return f"select i1 {here}, {item.parts[1]}, {kind} {self._value(item.parts[0])}"

    def _shufflevector(self, item: Instruction, lanes: int, kind: str) -> str:
        *operands, mask = item.parts
        sources = {lane: int(index) for lane, index in _elements(mask).items()}
        index = self._constant("i32", {lane: str(source) for lane, source in sources.items()})
        picks = []
        for side, operand in enumerate(operands):
            wanted = {lane: source % lanes for lane, source in sources.items() if source // lanes == side}
            flipped = {lane ^ source for lane, source in wanted.items()}
            if flipped == {0}:
                picks.append(self._value(operand))
            elif len(flipped) == 1:  # an exchange between partners needs no register for its index
                picks.append(self._from_lane(operand, kind, self._let(f"xor i32 %lane, {flipped.pop()}")))
            elif wanted:
                within = self._let(f"sub i32 {index}, {lanes}") if side and lanes < PADDING else index
                picks.append(self._from_lane(operand, kind, within))
        if len(picks) < 2:
            return _copy(kind, picks[0])
        firsts = sum(1 << lane for lane, source in sources.items() if source < lanes)
        from_first = self._let(f"trunc i32 {self._let(f'lshr i32 {firsts}, %lane')} to i1")
        return f"select i1 {from_first}, {kind} {picks[0]}, {kind} {picks[1]}"

    def _bitcast(self, item: Instruction, lanes: int, kind: str) -> str | None:
        source, _, target = item.rest.rpartition(" to ")
        shapes = [(found := _VECTOR.match(side)) and found[1] for side in (source, target)]
        if shapes[0] == shapes[1]:
            return None
        if kind == "i1" and target == f"i{lanes}":
            return f"trunc i32 {self._let(f'call i32 @warp.ballot(i1 {self._value(source)})')} to {target}"
        if kind == "i1" and source.startswith(f"i{lanes} "):
            bits = self._let(f"zext {source} to i32")
            return f"trunc i32 {self._let(f'lshr i32 {bits}, %lane')} to i1"
        raise Unsupported(item)

    def _getelementptr(self, item: Instruction, lanes: int, kind: str) -> str:
        """The first operand is the type whose size counts, so it stays a vector if it is one."""
        return "getelementptr " + ", ".join([item.parts[0], *map(self._one_lane, item.parts[1:])])

    def _call(self, item: Instruction, lanes: int, kind: str) -> str | None:
        arguments = ", ".join(map(self._one_lane, item.parts))
        if item.callee == "lsopt.reciprocal":
            return f"call float @llvm.nvvm.rcp.approx.ftz.f({arguments})"
        if item.callee.startswith("llvm.experimental.vector.compress.v16i32"):
            return f"call i32 @warp.compress({arguments})"
        if item.callee == "llvm.experimental.cttz.elts.i64.v16i1":
            votes = self._let(f"call i32 @warp.ballot(i1 {self._value(item.parts[0])})")
            ended = self._let(f"or i32 {votes}, {1 << PADDING}")
            return f"zext i32 {self._let(f'call i32 @llvm.cttz.i32(i32 {ended}, i1 true)')} to i64"
        if (reduction := re.match(r"llvm\.vector\.reduce\.(\w+)\.v16i", item.callee)) is not None:
            return f"call {kind} {self.helpers.reduce(reduction[1], kind)}({arguments})"
        if re.match(r"llvm\.(vector|masked|experimental|vp|get|stepvector)\.", item.callee):
            raise Unsupported(item)
        return None


def _copy(kind: str, value: str) -> str:
    return f"bitcast {kind} {value} to {kind}"


def _elements(constant: str) -> dict[int, str]:
    """The lanes of a constant vector that are defined."""
    if literal := _LITERAL.search(constant):
        values = (part.split()[1] for part in split(literal[0][1:-1]))
        return {lane: value for lane, value in enumerate(values) if value not in _UNDEFINED}
    splat = re.search(r"splat \(\w+ (.+)\)", constant)
    return dict.fromkeys(range(PADDING), splat[1] if splat else "0")


def _line_through(values: dict[int, str]) -> tuple[int, int] | None:
    """The slope and the offset that give each lane its whole number, if there are such."""
    (first, low), (second, high), *_ = points = [(lane, int(value)) for lane, value in values.items()]
    slope = (high - low) // (second - first)
    offset = low - slope * first
    return (slope, offset) if all(slope * lane + offset == value for lane, value in points) else None
