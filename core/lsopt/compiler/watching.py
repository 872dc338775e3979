"""A span that notes which of its entries are read before they are known: see `program.watch`."""

import operator
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model

from lsopt.compiler.spans import Span, address, tagged


class Watched(Span):
    def __init__(self, span: Span, wanted: Span) -> None:
        self.dtype, self.tag, self.wanted = span.dtype, span.tag, wanted
        types.Type.__init__(self, f"Watched_{span.name}_{wanted.name}")


@register_model(Watched)
class _WatchedModel(models.StructModel):
    def __init__(self, manager: Any, span: Watched) -> None:
        members = [("data", types.CPointer(span.dtype)), ("length", types.intp)]
        super().__init__(manager, span, [*members, ("wanted", types.CPointer(types.int64))])


@intrinsic
def watch(typing: Any, span: Any, wanted: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        members = [builder.extract_value(args[array], field) for array, field in ((0, 0), (0, 1), (1, 0))]
        return cgutils.make_anonymous_struct(builder, members, context.get_value_type(sig.return_type))

    return Watched(span, wanted)(span, wanted), generate


@lower_builtin(operator.getitem, Watched, types.Integer)
def _get(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    span, place = sig.args[0], address(context, builder, sig, args)
    value = tagged(builder, span, builder.load(place))
    with builder.if_then(builder.fcmp_unordered("uno", value, value), likely=False):
        wanted = builder.extract_value(args[0], 2)
        before = tagged(builder, span.wanted, builder.load(wanted))
        count = builder.add(before, before.type(1))
        index = context.cast(builder, args[1], sig.args[1], types.int64)
        tagged(builder, span.wanted, builder.store(count, wanted))
        tagged(builder, span.wanted, builder.store(index, builder.gep(wanted, [count], inbounds=True)))
        tagged(builder, span, builder.store(value.type(0), place))
    return tagged(builder, span, builder.load(place))
