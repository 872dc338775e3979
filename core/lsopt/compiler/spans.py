"""The array type of kernels: a pointer and a length.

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


class Table(types.Type):
    """A whole array as a kernel gets it: contiguous, of one or two dimensions. Spans are cut from it."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Table_{dtype}")


class Span(types.Type):
    def __init__(self, dtype: Any, tag: int) -> None:
        self.dtype, self.tag = dtype, tag
        super().__init__(f"Array_{dtype}_{tag:x}")


@register_model(Span)
class _SpanModel(models.StructModel):
    def __init__(self, manager: Any, span: Span) -> None:
        super().__init__(manager, span, [("data", types.CPointer(span.dtype)), ("length", types.intp)])


@register_model(Table)
class _TableModel(models.StructModel):
    def __init__(self, manager: Any, table: Table) -> None:
        members = [("data", types.CPointer(table.dtype)), ("length", types.intp), ("columns", types.intp)]
        super().__init__(manager, table, members)


def address(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    """The address of element `args[1]` of the span `args[0]`."""
    index = context.cast(builder, args[1], sig.args[1], types.intp)
    return builder.gep(builder.extract_value(args[0], 0), [index], inbounds=True)


def call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    """Call one of LLVM's functions, or one that each backend defines."""
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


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
        return signature(types.intp, *args) if isinstance(args[0], Span | Table) else None


@lower_builtin(operator.getitem, Span, types.Integer)
def _get(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return tagged(builder, sig.args[0], builder.load(address(context, builder, sig, args)))


@lower_builtin(operator.setitem, Span, types.Integer, types.Any)
def _set(context: Any, builder: Any, sig: Any, args: Any) -> None:
    value = context.cast(builder, args[2], sig.args[2], sig.args[0].dtype)
    tagged(builder, sig.args[0], builder.store(value, address(context, builder, sig, args)))


@lower_builtin(len, Span)
@lower_builtin(len, Table)
def _length(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 1)


def _span(context: Any, builder: Any, sig: Any, table: Any, start: Any, length: Any) -> Any:
    members = [builder.gep(builder.extract_value(table, 0), [start], inbounds=True), length]
    return cgutils.make_anonymous_struct(builder, members, context.get_value_type(sig.return_type))


@intrinsic
def item(typing: Any, table: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        place = args[1]
        if isinstance(index, types.BaseTuple):
            down, across = cgutils.unpack_tuple(builder, place)
            place = builder.add(builder.mul(down, builder.extract_value(args[0], 2)), across)
        return builder.load(builder.gep(builder.extract_value(args[0], 0), [place], inbounds=True))

    pair = types.UniTuple(types.intp, 2)
    return table.dtype(table, pair if isinstance(index, types.BaseTuple) else types.intp), generate


@intrinsic(prefer_literal=True)
def row(typing: Any, table: Any, index: Any, tag: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        length = builder.extract_value(args[0], 2)
        return _span(context, builder, sig, args[0], builder.mul(args[1], length), length)

    return Span(table.dtype, tag.literal_value)(table, types.intp, tag), generate


@intrinsic(prefer_literal=True)
def window(typing: Any, table: Any, start: Any, stop: Any, tag: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return _span(context, builder, sig, args[0], args[1], builder.sub(args[2], args[1]))

    return Span(table.dtype, tag.literal_value)(table, types.intp, types.intp, tag), generate


def _on_bytes(name: str) -> Any:
    """The primitive `(span, wanted)` that hands the span's bytes, or none, to the backend's function."""

    @intrinsic
    def primitive(typing: Any, span: Any, wanted: Any) -> Any:
        def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
            data, length = (builder.extract_value(args[0], i) for i in (0, 1))
            size = builder.mul(length, length.type(span.dtype.bitwidth // 8))
            start = builder.bitcast(data, cgutils.voidptr_t)
            call(builder, name, ir.VoidType(), start, builder.select(args[1], size, size.type(0)))
            return context.get_dummy_value()

        return types.none(span, types.boolean), generate

    return primitive


clear, warm = _on_bytes("lsopt.clear"), _on_bytes("lsopt.warm")
