"""What the threads of an episode do together, in LLVM's language. An episode is one half of a warp."""

from lsopt.lanes import PADDING

THREADS = PADDING
"""The threads of an episode."""
BLOCK = 64
"""The threads of a block. Small blocks spread a small batch over all multiprocessors."""

_FIXED = """
define i32 @warp.lane() alwaysinline {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %lane = and i32 %thread, 15
  ret i32 %lane
}

; The place of this episode's first thread in the warp: 0 or 16.
define i32 @warp.half() alwaysinline {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %half = and i32 %thread, 16
  ret i32 %half
}

define i32 @warp.members() alwaysinline {
  %half = call i32 @warp.half()
  %members = shl i32 65535, %half
  ret i32 %members
}

define void @warp.barrier() alwaysinline convergent {
  %members = call i32 @warp.members()
  call void @llvm.nvvm.bar.warp.sync(i32 %members)
  ret void
}

; The last argument, 0x101f, counts lanes within each half, and modulo 16.
define i32 @warp.shuffle(i32 %value, i32 %lane) alwaysinline convergent {
  %members = call i32 @warp.members()
  %theirs = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 %members, i32 %value, i32 %lane, i32 4127)
  ret i32 %theirs
}

; Bit k is the vote of lane k. Bits from 16 on mean nothing.
define i32 @warp.ballot(i1 %vote) alwaysinline convergent {
  %members = call i32 @warp.members()
  %votes = call i32 @llvm.nvvm.vote.ballot.sync(i32 %members, i1 %vote)
  %half = call i32 @warp.half()
  %ours = lshr i32 %votes, %half
  ret i32 %ours
}

; Lane k gets the value of the k-th lane that is kept, or else its own `rest`.
define i32 @warp.compress(i32 %value, i1 %kept, i32 %rest) alwaysinline convergent {
  %lane = call i32 @warp.lane()
  %votes = call i32 @warp.ballot(i1 %kept)
  %ours = and i32 %votes, 65535
  %rank = add i32 %lane, 1
  %source = call i32 @llvm.nvvm.fns(i32 %ours, i32 0, i32 %rank)
  %packed = call i32 @warp.shuffle(i32 %value, i32 %source)
  %none = icmp slt i32 %source, 0
  %result = select i1 %none, i32 %rest, i32 %packed
  ret i32 %result
}

; Rows of the workspace hold whole vectors, so they are made of aligned words.
define void @lsopt.clear(ptr %array, i64 %bytes) alwaysinline {
start:
  %lane = call i32 @warp.lane()
  %word = zext i32 %lane to i64
  %first = shl i64 %word, 2
  br label %next
next:
  %at = phi i64 [%first, %start], [%following, %zero]
  %left = icmp slt i64 %at, %bytes
  br i1 %left, label %zero, label %done
zero:
  %place = getelementptr i8, ptr %array, i64 %at
  store i32 0, ptr %place
  %following = add i64 %at, 64
  br label %next, !llvm.loop !2000000
done:
  ret void
}
!2000000 = distinct !{!2000000, !{!"llvm.loop.unroll.disable"}}
"""
_PLACE = """
@parked = internal addrspace(3) global [{episodes} x [{places} x i64]] undef

; The address of one of this episode's places in shared memory.
define ptr @warp.place(i32 %place) alwaysinline {{
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %episode = lshr i32 %thread, 4
  %shared = getelementptr inbounds [{places} x i64], ptr addrspace(3) @parked, i32 %episode, i32 %place
  %address = addrspacecast ptr addrspace(3) %shared to ptr
  ret ptr %address
}}
"""
_STORE_IF = """
define void @warp.store.{kind}(i1 %acts, {kind} %value, ptr %address) alwaysinline {{
  br i1 %acts, label %store, label %done
store:
  store {kind} %value, ptr %address
  br label %done
done:
  ret void
}}
"""
_LOAD_IF = """
define {kind} @warp.load.{kind}(i1 %acts, {kind} %otherwise, ptr %address) alwaysinline {{
  br i1 %acts, label %load, label %skip
load:
  %value = load {kind}, ptr %address
  ret {kind} %value
skip:
  ret {kind} %otherwise
}}
"""
# A shuffle moves 32 bits, so smaller values are widened and larger ones take two.
_SHUFFLE = """
define {kind} @warp.shuffle.{kind}({kind} %value, i32 %lane) alwaysinline convergent {{
  %bits = {to_bits} {kind} %value to i{size}
  {exchange}
  %result = {from_bits} i{size} %theirs to {kind}
  ret {kind} %result
}}
"""
_WORD = "%theirs = call i32 @warp.shuffle(i32 %bits, i32 %lane)"
_SHORT = """%word = zext i{size} %bits to i32
  %moved = call i32 @warp.shuffle(i32 %word, i32 %lane)
  %theirs = trunc i32 %moved to i{size}"""
_LONG = """%words = bitcast i64 %bits to <2 x i32>
  %low = extractelement <2 x i32> %words, i32 0
  %high = extractelement <2 x i32> %words, i32 1
  %their_low = call i32 @warp.shuffle(i32 %low, i32 %lane)
  %their_high = call i32 @warp.shuffle(i32 %high, i32 %lane)
  %started = insertelement <2 x i32> poison, i32 %their_low, i32 0
  %joined = insertelement <2 x i32> %started, i32 %their_high, i32 1
  %theirs = bitcast <2 x i32> %joined to i64"""
_ROUND = """
  %partner{round} = xor i32 %lane, {distance}
  %theirs{round} = call {kind} {shuffle}({kind} %value{round}, i32 %partner{round})
  %value{following} = {combination}"""


class Helpers:
    """Collects the definitions that a kernel needs. Each method returns the name of a function."""

    def __init__(self, places: int) -> None:
        self._definitions = {"@warp.place": _PLACE.format(episodes=BLOCK // THREADS, places=places | 1)}

    def __str__(self) -> str:
        return "\n".join([_FIXED, *self._definitions.values()])

    def _define(self, name: str, text: str) -> str:
        self._definitions[name] = text
        return name

    def store_if(self, kind: str) -> str:
        """`(acts, value, address)`: a store that only some threads make."""
        return self._define(f"@warp.store.{kind}", _STORE_IF.format(kind=kind))

    def load_if(self, kind: str) -> str:
        """`(acts, otherwise, address)`: a load that only some threads make."""
        return self._define(f"@warp.load.{kind}", _LOAD_IF.format(kind=kind))

    def shuffle(self, kind: str) -> str:
        """`(value, lane)`: the value that the thread of another lane passes."""
        size = {"float": 32, "double": 64, "ptr": 64}.get(kind) or int(kind[1:])
        casts = ("ptrtoint", "inttoptr") if kind == "ptr" else ("bitcast", "bitcast")
        exchange = {32: _WORD, 64: _LONG}.get(size, _SHORT).format(size=size)
        text = _SHUFFLE.format(kind=kind, size=size, to_bits=casts[0], from_bits=casts[1], exchange=exchange)
        return self._define(f"@warp.shuffle.{kind}", text)

    def reduce(self, operation: str, kind: str) -> str:
        """`(value)`: the sum, maximum or the like of a whole number over all lanes, for each of them."""
        name, rounds = f"@warp.{operation}.{kind}", THREADS.bit_length() - 1
        text = f"define {kind} {name}({kind} %value0) alwaysinline convergent {{"
        text += "\n  %lane = call i32 @warp.lane()"
        for k in range(rounds):
            if operation.endswith(("min", "max")):
                both = f"call {kind} @llvm.{operation}.{kind}({kind} %value{k}, {kind} %theirs{k})"
            else:
                both = f"{operation} {kind} %value{k}, %theirs{k}"
            places = {"round": k, "following": k + 1, "distance": 1 << k}
            text += _ROUND.format(kind=kind, shuffle=self.shuffle(kind), combination=both, **places)
        return self._define(name, f"{text}\n  ret {kind} %value{rounds}\n}}")
