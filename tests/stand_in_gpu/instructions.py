"""The meaning of PTX instructions, in LLVM's language, after NVIDIA's "Parallel Thread Execution ISA"."""

import re

COMPARISONS = {"lo": "lt", "ls": "le", "hi": "gt", "hs": "ge"}
ROUNDINGS = {"rni": "rint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}


def llvm_type(kind):
    return {"pred": "i1", "f32": "float", "f64": "double"}.get(kind) or f"i{bits(kind)}"


def bits(kind):
    return int(kind[1:])


class Instructions:
    """Writes code into `lines`. Each register is a 64-bit cell of the thread's memory, `%cells`."""

    def __init__(self, cells, symbols):
        self.lines, self.cells, self.symbols, self._made = [], cells, symbols, 0

    def let(self, expression):
        self._made += 1
        self.lines.append(f"%t{self._made} = {expression}")
        return f"%t{self._made}"

    def cell(self, register):
        return self.let(
            f"getelementptr i64, ptr %cells, i64 {self.cells.setdefault(register, len(self.cells))}"
        )

    def read(self, operand, kind):
        wanted = llvm_type(kind)
        if operand in self.symbols:
            return self.symbols[operand]
        if operand[:2] in ("0f", "0d"):
            raw = int(operand[2:], 16)
            return self.let(f"bitcast i{bits(kind)} {raw} to {wanted}")
        if re.fullmatch(r"-?(0x[0-9a-fA-F]+|\d+)U?", operand):
            number = int(operand.rstrip("U"), 0)
            return str(number & 1 if kind == "pred" else number % (1 << bits(kind)))
        return self.let(f"load {wanted}, ptr {self.cell(operand)}")

    def write(self, register, kind, value):
        """A register that is wider than the value gets it with its sign, or with zeros."""
        held = llvm_type(kind)
        if kind[0] in "sub" and bits(kind) < 64:
            value, held = self.resize(value, kind, 64), "i64"
        self.lines.append(f"store {held} {value}, ptr {self.cell(register)}")

    def resize(self, value, kind, size):
        cast = "bitcast" if size == bits(kind) else "trunc" if size < bits(kind) else "zext"
        return self.let(
            f"{'sext' if cast == 'zext' and kind[0] == 's' else cast} i{bits(kind)} {value} to i{size}"
        )

    def intrinsic(self, name, kind, *values, more=""):
        held = llvm_type(kind)
        suffix = kind if kind[0] == "f" else held
        return self.let(
            f"call {held} @llvm.{name}.{suffix}({', '.join(f'{held} {v}' for v in values)}{more})"
        )

    def translate(self, opcode, operands):
        """Raises KeyError for an instruction that is not known here."""
        name, *words = opcode.split(".")
        kind = words[-1]
        if hasattr(self, f"_{name}"):
            getattr(self, f"_{name}")(words, *operands)
        elif kind[0] == "f":
            self.write(operands[0], kind, self._real(name, words, [self.read(x, kind) for x in operands[1:]]))
        else:
            self._whole(name, words, *operands)

    def _real(self, name, words, values):
        kind, held = words[-1], llvm_type(words[-1])
        if (
            name == "fma" and words[0] == "rm" and kind == "f32"
        ):  # exact in doubles; only for positive results
            exact = self.intrinsic("fma", "f64", *(self.let(f"fpext float {v} to double") for v in values))
            near = self.let(f"fptrunc double {exact} to float")
            above = self.let(f"fcmp ogt double {self.let(f'fpext float {near} to double')}, {exact}")
            step, raw = self.let(f"zext i1 {above} to i32"), self.let(f"bitcast float {near} to i32")
            return self.let(f"bitcast i32 {self.let(f'sub i32 {raw}, {step}')} to float")
        if {"rz", "rm", "rp", "sat"} & set(words):
            raise KeyError(name)
        if name in ("add", "sub", "mul", "div", "neg"):
            return self.let(f"f{name} {held} {', '.join(values)}")
        if name in ("rcp", "rsqrt"):
            below = values[0] if name == "rcp" else self.intrinsic("sqrt", kind, *values)
            return self.let(f"fdiv {held} 1.0, {below}")
        if name == "copysign":
            return self.intrinsic(name, kind, *values[::-1])
        known = {"abs": "fabs", "min": "minnum", "max": "maxnum", "ex2": "exp2", "lg2": "log2"}
        return self.intrinsic((known | {"fma": "fma", "sqrt": "sqrt"})[name], kind, *values)

    def _whole(self, name, words, target, *operands):
        kind, held = words[-1], llvm_type(words[-1])
        sign = "s" if kind[0] == "s" else "u"
        a, *others = values = [self.read(operand, kind) for operand in operands]
        if name in ("add", "sub", "and", "or", "xor") and "cc" not in words:
            result = self.let(f"{name} {held} {a}, {others[0]}")
        elif name in ("div", "rem"):  # a GPU does not trap on zero
            zero = self.let(f"icmp eq {held} {others[0]}, 0")
            divisor = self.let(f"select i1 {zero}, {held} 1, {held} {others[0]}")
            result = self.let(f"{sign}{name} {held} {a}, {divisor}")
        elif name in ("min", "max"):
            result = self.intrinsic(sign + name, kind, *values)
        elif name in ("neg", "not"):
            result = self.let(f"sub {held} 0, {a}" if name == "neg" else f"xor {held} {a}, -1")
        else:
            function = {"abs": "abs", "clz": "ctlz", "popc": "ctpop", "brev": "bitreverse"}[name]
            result = self.intrinsic(function, kind, a, more=", i1 false" * (name in ("abs", "clz")))
        self.write(target, kind, result)

    def _mul(self, words, target, a, b, addend="0"):
        kind = words[-1]
        if kind[0] == "f":
            return self.write(target, kind, self._real("mul", words, [self.read(x, kind) for x in (a, b)]))
        if "cc" in words:
            raise KeyError("cc")
        size = bits(kind)
        wide = [self.resize(self.read(x, kind), kind, 2 * size) for x in (a, b)]
        product = self.let(f"mul i{2 * size} {wide[0]}, {wide[1]}")
        if words[0] == "wide":
            kind = f"{kind[0]}{2 * size}"
        else:
            product = self.let(f"lshr i{2 * size} {product}, {size * (words[0] == 'hi')}")
            product = self.let(f"trunc i{2 * size} {product} to i{size}")
        return self.write(target, kind, self.let(f"add i{bits(kind)} {product}, {self.read(addend, kind)}"))

    _mad = _mul

    def _shift(self, verb, kind, value, amount):
        """A shift by the whole width or more is defined, and leaves only zeros or the sign."""
        limited = self.resize(self.intrinsic("umin", "u32", amount, bits(kind)), "u32", 128)
        shifted = self.let(f"{verb} i128 {self.resize(value, kind, 128)}, {limited}")
        return self.let(f"trunc i128 {shifted} to i{bits(kind)}")

    def _shl(self, words, target, a, amount, verb="shl"):
        kind = words[-1]
        self.write(target, kind, self._shift(verb, kind, self.read(a, kind), self.read(amount, "u32")))

    def _shr(self, words, *operands):
        self._shl(words, *operands, verb="ashr")

    def _bfe(self, words, target, a, start, length):
        kind = words[-1]
        spare = str(bits(kind) - int(length))
        top = self._shift("shl", kind, self.read(a, kind), str(int(spare) - int(start)))
        self.write(target, kind, self._shift("ashr", kind, top, spare))

    def _shf(self, words, target, low, high, amount):
        values = (self.read(x, "b32") for x in (high, low, amount))
        self.write(target, "b32", self.intrinsic({"wrap": f"fsh{words[0]}"}[words[1]], "b32", *values))

    def _fns(self, words, target, mask, base, rank):
        """The place of the set bit with this rank, from 1, or -1. Only from bit 0 upward."""
        left, rank = self.read(mask, "b32"), self.read(rank, "b32")
        for passed in range(1, {"0": 32}[base]):
            fewer = self.let(f"and i32 {left}, {self.let(f'sub i32 {left}, 1')}")
            left = self.let(
                f"select i1 {self.let(f'icmp sgt i32 {rank}, {passed}')}, i32 {fewer}, i32 {left}"
            )
        place = self.intrinsic("cttz", "b32", left, more=", i1 false")
        self.write(
            target, "b32", self.let(f"select i1 {self.let(f'icmp eq i32 {left}, 0')}, i32 -1, i32 {place}")
        )

    def _selp(self, words, target, yes, no, condition):
        kind, held = words[-1], llvm_type(words[-1])
        choices = (f"{held} {self.read(x, kind)}" for x in (yes, no))
        self.write(target, kind, self.let(f"select i1 {self.read(condition, 'pred')}, {', '.join(choices)}"))

    def _setp(self, words, target, a, b):
        test, kind = COMPARISONS.get(words[0], words[0]), words[-1]
        if kind[0] == "f":
            test = {"num": "ord", "nan": "uno"}.get(test) or (f"u{test[:2]}" if test[2:] else f"o{test}")
        elif test not in ("eq", "ne"):
            test = ("s" if kind[0] == "s" else "u") + test
        compare = f"{'f' if kind[0] == 'f' else 'i'}cmp {test} {llvm_type(kind)}"
        self.write(target, "pred", self.let(f"{compare} {self.read(a, kind)}, {self.read(b, kind)}"))

    def _mov(self, words, target, source):
        kind = words[-1]
        parts = next(
            (x.strip("{}").replace(" ", "").split(",") for x in (target, source) if x[0] == "{"), None
        )
        if not parts:
            return self.write(target, kind, self.read(source, kind))
        small = f"b{bits(kind) // len(parts)}"
        if target[0] == "{":
            whole = self.read(source, kind)
            for k, part in enumerate(parts):
                shifted = self.let(f"lshr i{bits(kind)} {whole}, {k * bits(small)}")
                self.write(part, small, self.resize(shifted, kind, bits(small)))
            return None
        whole = "0"
        for k, part in enumerate(parts):
            wide = self.resize(self.read(part, small), small, bits(kind))
            whole = self.let(
                f"or i{bits(kind)} {whole}, {self.let(f'shl i{bits(kind)} {wide}, {k * bits(small)}')}"
            )
        return self.write(target, kind, whole)

    _cvta = _mov

    def _cvt(self, words, target, operand):
        kind, source = words[-2:]
        value, held, was = self.read(operand, source), llvm_type(kind), llvm_type(source)
        if words[0] in ROUNDINGS:
            value = self.intrinsic(ROUNDINGS[words[0]], source, value)
        if source[0] != "f":
            cast = f"{'s' if source[0] == 's' else 'u'}itofp {was} {value} to {held}"
            value = self.let(cast) if kind[0] == "f" else self.resize(value, source, bits(kind))
        elif kind[0] != "f":
            value = self.let(f"call {held} @llvm.fpto{kind[0]}i.sat.{held}.{source}({was} {value})")
        elif kind != source:
            value = self.let(f"{'fpext' if kind == 'f64' else 'fptrunc'} {was} {value} to {held}")
        if "sat" in words and kind[0] == "f":
            value = self.intrinsic("minnum", kind, self.intrinsic("maxnum", kind, value, "0.0"), "1.0")
        self.write(target, kind, value)

    def _places(self, words, address, registers):
        """Each register of a load or a store, with its address."""
        base, _, offset = address.strip("[]").partition("+")
        if "param" in words:
            start = self.let(f"getelementptr i64, ptr %arguments, i64 {int(base.rpartition('_')[2])}")
        else:
            start = self.let(f"inttoptr i64 {self.read(base, 'u64')} to ptr")
        for k, register in enumerate(registers.strip("{}").replace(" ", "").split(",")):
            yield (
                register,
                self.let(f"getelementptr i8, ptr {start}, i64 {int(offset or 0) + k * bits(words[-1]) // 8}"),
            )

    def _ld(self, words, target, address):
        for register, place in self._places(words, address, target):
            self.write(register, words[-1], self.let(f"load {llvm_type(words[-1])}, ptr {place}"))

    def _st(self, words, address, source):
        for register, place in self._places(words, address, source):
            self.lines.append(f"store {llvm_type(words[-1])} {self.read(register, words[-1])}, ptr {place}")
