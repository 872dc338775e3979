"""The compiled version of `lsopt.lanes`: LLVM vectors of 16 lanes, which each backend fits to its device."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import intrinsic, lower_builtin, models, register_model

from lsopt import lanes
from lsopt.compiler.spans import address, call, tagged

WIDTH = lanes.PADDING
_LANE_BITS = (1, 2, 4, 8)
_INT = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector_{dtype}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager[vector.dtype].get_value_type(), WIDTH))


MASK, REALS = Vector(types.boolean), Vector(types.float32)


def _indices(values: Any) -> Any:
    return ir.Constant(ir.VectorType(_INT, WIDTH), list(values))


def _splat(builder: Any, value: Any) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, WIDTH)(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(vector, vector, _indices([0] * WIDTH))


def _as(context: Any, builder: Any, value: Any, source: Any, target: Vector) -> Any:
    if isinstance(source, Vector):
        return value
    return _splat(builder, context.cast(builder, value, source, target.dtype))


def _common(*operands: Any) -> Vector | None:
    """The one vector type among operands that are otherwise plain numbers."""
    vectors = {item for item in operands if isinstance(item, Vector)}
    known = all(isinstance(item, Vector | types.Number | types.Boolean) for item in operands)
    return vectors.pop() if known and len(vectors) == 1 else None


def _overload(function: Any, for_reals: str | None, for_others: str | None, compares: str = "") -> None:
    def method(vector: Vector) -> str | None:
        return for_reals if isinstance(vector.dtype, types.Float) else for_others

    @infer_global(function)
    class Typing(AbstractTemplate):
        def generic(self, args: Any, kws: Any) -> Any:
            vector = _common(*args)
            return signature(MASK if compares else vector, *args) if vector and method(vector) else None

    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        vector: Any = _common(*sig.args)
        operands = [_as(context, builder, *pair, vector) for pair in zip(args, sig.args, strict=True)]
        emit = getattr(builder, str(method(vector)))
        if compares:
            return emit(compares, *operands)
        # Fusing multiply and add is the only liberty taken: NaN and infinity still propagate.
        return emit(*operands, flags=["contract"] if isinstance(vector.dtype, types.Float) else [])

    for pair in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
        lower_builtin(function, *pair)(lower)


for _name, _methods in {
    "add": ("fadd", "add"),
    "sub": ("fsub", "sub"),
    "mul": ("fmul", "mul"),
    "truediv": ("fdiv", None),
    "and": (None, "and_"),
    "or": (None, "or_"),
}.items():
    _overload(getattr(operator, f"__{_name}__"), *_methods)
    _overload(getattr(operator, f"i{_name}"), *_methods)
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _overload(getattr(operator, _name), "fcmp_ordered", "icmp_signed", _sign)
_overload(operator.ne, "fcmp_unordered", "icmp_signed", "!=")


@intrinsic
def width(typing: Any) -> Any:
    return types.intp(), lambda context, *_: context.get_constant(types.intp, WIDTH)


def _vector_address(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    vector = context.get_value_type(Vector(sig.args[0].dtype))
    return builder.bitcast(address(context, builder, sig, args), vector.as_pointer())


@intrinsic
def load(typing: Any, span: Any, i: Any) -> Any:
    def generate(context: Any, builder: Any, *given: Any) -> Any:
        return tagged(builder, span, builder.load(_vector_address(context, builder, *given), align=1))

    return Vector(span.dtype)(span, i), generate


@intrinsic
def store(typing: Any, span: Any, i: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        tagged(builder, span, builder.store(args[2], _vector_address(context, builder, sig, args), align=1))
        return context.get_dummy_value()

    return (types.none(span, i, vector), generate) if vector == Vector(span.dtype) else None


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    return Vector(number)(number), lambda context, builder, sig, args: _splat(builder, args[0])


@intrinsic
def inside(typing: Any, i: Any, n: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        left = _splat(builder, builder.trunc(builder.sub(args[1], args[0]), _INT))
        return builder.icmp_signed("<", _indices(range(WIDTH)), left)

    return MASK(types.intp, types.intp), generate


@intrinsic
def where(typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    result = _common(yes, no) or Vector(typing.unify_types(yes, no))

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        choices = (_as(context, builder, args[i], sig.args[i], result) for i in (1, 2))
        return builder.select(args[0], *choices)

    return (result(mask, yes, no), generate) if mask == MASK else None


@intrinsic
def real(typing: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        convert = builder.fptrunc if isinstance(vector.dtype, types.Float) else builder.sitofp
        return args[0] if vector == REALS else convert(args[0], context.get_value_type(REALS))

    return REALS(vector), generate


def _combine(builder: Any, dtype: Any, larger: bool) -> Callable[[Any, Any], Any]:
    reals = isinstance(dtype, types.Float)
    if larger:
        compare = builder.fcmp_ordered if reals else builder.icmp_signed
        return lambda a, b: builder.select(compare(">", a, b), a, b)
    return builder.fadd if reals else builder.add


def _reduction(larger: bool) -> Any:
    @intrinsic
    def reduce(typing: Any, vector: Any) -> Any:
        def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
            combine, value, half = _combine(builder, vector.dtype, larger), args[0], WIDTH // 2
            while half:
                halves = (ir.VectorType(_INT, half)(list(range(at, at + half))) for at in (0, half))
                value = combine(*(builder.shuffle_vector(value, value, part) for part in halves))
                half //= 2
            return builder.extract_element(value, _INT(0))

        return vector.dtype(vector), generate

    return reduce


def _exchanged(builder: Any, a: Any, b: Any, bit: int) -> tuple[Any, Any]:
    """Two vectors, after the lanes of `a` with this bit set have changed places with those of `b` without."""
    low = [WIDTH + lane - bit if lane & bit else lane for lane in range(WIDTH)]
    high = [lane + bit for lane in low]
    return builder.shuffle_vector(a, b, _indices(low)), builder.shuffle_vector(a, b, _indices(high))


@intrinsic
def totals(typing: Any, span: Any, i: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        start = _vector_address(context, builder, sig, args)
        add, vectors = _combine(builder, span.dtype, False), []
        for k in range(WIDTH):
            vector = tagged(builder, span, builder.load(builder.gep(start, [_INT(k)]), align=1))
            vectors.append(
                builder.select(builder.icmp_signed(">", args[2], args[2].type(k)), vector, vector.type(None))
            )
        for bit in _LANE_BITS:  # each round adds neighbouring lanes, and packs two vectors into one
            pairs = zip(vectors[::2], vectors[1::2], strict=True)
            vectors = [add(*_exchanged(builder, a, b, bit)) for a, b in pairs]
        return vectors[0]

    return Vector(span.dtype)(span, i, types.intp), generate


@intrinsic
def transpose(
    typing: Any, source: Any, i: Any, source_step: Any, target: Any, j: Any, target_step: Any
) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        def place(span: Any, start: Any, step: Any, k: int) -> Any:
            at = builder.add(start, builder.mul(step, step.type(k)))
            return _vector_address(context, builder, sig, (span, at))

        vectors = [
            tagged(builder, source, builder.load(place(args[0], args[1], args[2], k), align=1))
            for k in range(WIDTH)
        ]
        for bit in _LANE_BITS:
            for k in (k for k in range(WIDTH) if not k & bit):
                vectors[k], vectors[k + bit] = _exchanged(builder, vectors[k], vectors[k + bit], bit)
        for k, vector in enumerate(vectors):
            tagged(builder, target, builder.store(vector, place(args[3], args[4], args[5], k), align=1))
        return context.get_dummy_value()

    return types.none(source, types.intp, types.intp, target, types.intp, types.intp), generate


@intrinsic
def running_total(typing: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        add, value, shift = _combine(builder, vector.dtype, False), args[0], 1
        while shift < WIDTH:
            shifted = _indices([WIDTH] * shift + list(range(WIDTH - shift)))
            value = add(value, builder.shuffle_vector(value, value.type(None), shifted))
            shift *= 2
        return value

    return vector(vector), generate


def _of_mask(name: str, *extra: Any) -> Any:
    @intrinsic
    def measure(typing: Any, mask: Any) -> Any:
        def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
            bits = builder.bitcast(args[0], ir.IntType(WIDTH))
            result = call(builder, f"llvm.{name}.i{WIDTH}", bits.type, bits, *extra)
            return builder.zext(result, context.get_value_type(types.intp))

        return types.intp(MASK), generate

    return measure


@intrinsic
def _power_of_two(typing: Any, rounded: Any) -> Any:
    """2^k, from the float32 that holds k in its lowest bits."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        exponent = builder.add(builder.bitcast(args[0], ir.VectorType(_INT, WIDTH)), _indices([127] * WIDTH))
        return builder.bitcast(builder.shl(exponent, _indices([23] * WIDTH)), args[0].type)

    return REALS(REALS), generate


@intrinsic
def store_indices(typing: Any, span: Any, at: Any, i: Any, mask: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        indices = builder.add(_splat(builder, builder.trunc(args[2], _INT)), _indices(range(WIDTH)))
        target = _vector_address(context, builder, sig, args)
        in_registers = call(builder, "lsopt.packs_in_registers", ir.IntType(1))
        with builder.if_else(in_registers) as (at_once, lane_by_lane):
            with at_once:
                name = f"llvm.experimental.vector.compress.v{WIDTH}i32"
                packed = call(builder, name, indices.type, indices, args[3], indices)
                tagged(builder, span, builder.store(packed, target, align=1))
            with lane_by_lane:
                bits = builder.bitcast(args[3], ir.IntType(WIDTH))
                with builder.if_then(builder.icmp_unsigned("!=", bits, bits.type(0))):
                    place = builder.bitcast(target, _INT.as_pointer())
                    for lane in map(_INT, range(WIDTH)):
                        tagged(builder, span, builder.store(builder.extract_element(indices, lane), place))
                        kept = builder.zext(builder.extract_element(args[3], lane), _INT)
                        place = builder.gep(place, [kept])
        return context.get_dummy_value()

    return (types.none(span, types.intp, types.intp, MASK), generate) if span.dtype == types.int32 else None


@intrinsic
def reciprocal(typing: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return call(builder, "lsopt.reciprocal", args[0].type, args[0])

    return REALS(REALS), generate


def exp(x: Any) -> Any:
    # The floor keeps products of the result clear of subnormal numbers, which are slow.
    x = lanes.maximum(lanes.minimum(x, np.float32(87)), np.float32(-60)) * 1.442695041
    rounded = x + 12582912.0  # 1.5 * 2^23: the sum keeps no fraction
    f = x - (rounded - 12582912.0)
    fraction = (((f * 0.00956054917 + 0.0559173725) * f + 0.240249833) * f + 0.693121927) * f + 0.999999189
    return fraction * _power_of_two(rounded)


OVERRIDES = {
    lanes.width: width,
    lanes.load: load,
    lanes.store: store,
    lanes.store_indices: store_indices,
    lanes.spread: spread,
    lanes.inside: inside,
    lanes.where: where,
    lanes.real: real,
    lanes.total: _reduction(larger=False),
    lanes.largest: _reduction(larger=True),
    lanes.totals: totals,
    lanes.running_total: running_total,
    lanes.count: _of_mask("ctpop"),
    lanes.first: _of_mask("cttz", ir.IntType(1)(0)),
    lanes.reciprocal: reciprocal,
    lanes.exp: exp,
}
