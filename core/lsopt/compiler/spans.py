"""The array type of CPU kernels: a pointer and a length.

Unlike Numba's arrays, a span has no reference count and no negative indices, and it tells LLVM that
spans with different tags never overlap. Scalar state then stays in registers and plain loops vectorise.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import intrinsic, lower_builtin, models, register_model

_WARM_BYTES = 1 << 19  # a larger array would not stay in the second-level cache


class Span(types.Type):
    def __init__(self, dtype: Any, tag: int) -> None:
        self.dtype, self.tag = dtype, tag
        super().__init__(f"Array_{dtype}_{tag:x}")


@register_model(Span)
class _SpanModel(models.StructModel):
    def __init__(self, manager: Any, span: Span) -> None:
        super().__init__(manager, span, [("data", types.CPointer(span.dtype)), ("length", types.intp)])


def address(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    """The address of element `args[1]` of the span `args[0]`."""
    index = context.cast(builder, args[1], sig.args[1], types.intp)
    return builder.gep(builder.extract_value(args[0], 0), [index], inbounds=True)


def tagged(builder: Any, span: Span, access: Any) -> Any:
    """Mark a load or store as touching only spans with this tag."""
    zero = ir.Constant(ir.IntType(64), 0)
    add = builder.module.add_metadata
    kind = add([span.name, add(["lsopt"]), zero])
    access.set_metadata("tbaa", add([kind, kind, zero]))
    return access


def _check_index(index: Any) -> bool:
    if isinstance(index, types.IntegerLiteral) and index.literal_value < 0:
        raise TypingError("arrays in kernels take no negative indices")
    return isinstance(index, types.Integer)


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):
    prefer_literal = True

    def generic(self, args: Any, kws: Any) -> Any:
        span, index = args
        return signature(span.dtype, span, index) if isinstance(span, Span) and _check_index(index) else None


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):
    prefer_literal = True

    def generic(self, args: Any, kws: Any) -> Any:
        span, index, value = args
        if isinstance(span, Span) and _check_index(index) and isinstance(value, types.Number | types.Boolean):
            return signature(types.none, span, index, types.unliteral(value))
        return None


@infer_global(len)
class _Length(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        return signature(types.intp, *args) if isinstance(args[0], Span) else None


@lower_builtin(operator.getitem, Span, types.Integer)
def _get(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return tagged(builder, sig.args[0], builder.load(address(context, builder, sig, args)))


@lower_builtin(operator.setitem, Span, types.Integer, types.Any)
def _set(context: Any, builder: Any, sig: Any, args: Any) -> None:
    value = context.cast(builder, args[2], sig.args[2], sig.args[0].dtype)
    tagged(builder, sig.args[0], builder.store(value, address(context, builder, sig, args)))


@lower_builtin(len, Span)
def _length(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 1)


def _span(context: Any, builder: Any, sig: Any, data: Any, start: Any, length: Any) -> Any:
    members = [builder.gep(data, [start], inbounds=True), length]
    return cgutils.make_anonymous_struct(builder, members, context.get_value_type(sig.return_type))


@intrinsic(prefer_literal=True)
def row(typing: Any, array: Any, index: Any, tag: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        # Every kernel takes a row. On Intel, LLVM would otherwise give its plain loops half-width vectors.
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')
        source = context.make_array(array)(context, builder, args[0])
        length = builder.extract_value(source.shape, 1)
        return _span(context, builder, sig, source.data, builder.mul(args[1], length), length)

    return Span(array.dtype, tag.literal_value)(array, types.intp, tag), generate


@intrinsic(prefer_literal=True)
def window(typing: Any, array: Any, start: Any, stop: Any, tag: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        source = context.make_array(array)(context, builder, args[0])
        return _span(context, builder, sig, source.data, args[1], builder.sub(args[2], args[1]))

    return Span(array.dtype, tag.literal_value)(array, types.intp, types.intp, tag), generate


@intrinsic
def clear(typing: Any, span: Any, wanted: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        data, length = (builder.extract_value(args[0], i) for i in (0, 1))
        size = builder.mul(length, length.type(span.dtype.bitwidth // 8))
        cgutils.memset(builder, data, builder.select(args[1], size, size.type(0)), 0)
        return context.get_dummy_value()

    return types.none(span, types.boolean), generate


@intrinsic
def warm(typing: Any, span: Any, wanted: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        data, length = (builder.extract_value(args[0], i) for i in (0, 1))
        size = builder.mul(length, length.type(span.dtype.bitwidth // 8))
        fits = builder.and_(args[1], builder.icmp_signed("<=", size, size.type(_WARM_BYTES)))
        start, end = size.type(0), builder.select(fits, size, size.type(0))
        with cgutils.for_range_slice(builder, start, end, size.type(64)) as (offset, _):
            line = builder.gep(builder.bitcast(data, cgutils.voidptr_t), [offset])
            builder.load_atomic(line, "monotonic", 1)  # a load that the optimiser keeps
        return context.get_dummy_value()

    return types.none(span, types.boolean), generate
