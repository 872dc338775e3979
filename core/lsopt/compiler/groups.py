"""The type of `p` and `s` in kernels: a pointer to their fields.

Numba would pass a named tuple as a hundred separate arguments, and spell all their types out in each
function's name. Once everything is inlined, LLVM takes the fields out of memory again.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, lower_getattr_generic, models, register_model

from lsopt.compiler.linker import digest
from lsopt.compiler.spans import Span, tagged
from lsopt.lanes import PADDING

_FIELDS = Span(types.void, 0)  # tells LLVM that no write to an array changes a field


class Group(types.Type):
    def __init__(self, members: Any) -> None:
        self.members = members
        """Numba's type of the named tuple."""
        super().__init__(f"{members.instance_class.__name__}.{digest(members.name)[:12]}")


@register_model(Group)
class _GroupModel(models.PrimitiveModel):
    def __init__(self, manager: Any, group: Group) -> None:
        super().__init__(manager, group, manager[group.members].get_value_type().as_pointer())


@infer_getattr
class _Field(AttributeTemplate):
    key = Group

    def generic_resolve(self, group: Group, name: str) -> Any:
        return dict(zip(group.members.fields, group.members.types, strict=True)).get(name)


@lower_getattr_generic(Group)
def _field(context: Any, builder: Any, group: Group, pointer: Any, name: str) -> Any:
    return tagged(builder, _FIELDS, builder.load(_address(builder, group, pointer, name)))


def _address(builder: Any, group: Group, pointer: Any, name: str) -> Any:
    return cgutils.gep_inbounds(builder, pointer, 0, group.members.fields.index(name))


@intrinsic
def by_reference(typing: Any, members: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return cgutils.alloca_once_value(builder, args[0])

    return Group(members)(members), generate


@intrinsic
def among_members(typing: Any, members: Any, k: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        place = builder.gep(cgutils.alloca_once(builder, args[0].type, PADDING), [args[1]], inbounds=True)
        builder.store(args[0], place)
        return place

    return Group(members)(members, types.intp), generate


@intrinsic
def member(typing: Any, group: Any, k: Any) -> Any:
    return group(group, types.intp), lambda context, builder, sig, args: builder.gep(args[0], [args[1]])


@intrinsic
def restate(typing: Any, group: Any, constants: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        for name in constants.members.fields:
            if name in group.members.fields:
                value = _field(context, builder, constants, args[1], name)
                builder.store(value, _address(builder, group, args[0], name))
        return context.get_dummy_value()

    return types.none(group, constants), generate
