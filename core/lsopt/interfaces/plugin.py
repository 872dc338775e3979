"""The base of every plugin, and the spec strings that name one: `name[:option=value,...]`."""

import dataclasses
import inspect
from typing import Any, ClassVar, Literal

from lsopt.errors import InputError, unknown
from lsopt.interfaces.options import Option, spell

API_VERSION = 1


class Plugin:
    """A named, configurable part. Subclass one of the kinds, not this class, unless you add a kind.

    Args:
        given: Options, as text or as values. A bad one raises InputError.

    Example:
        >>> import lsopt
        >>> search = lsopt.create(lsopt.LocalSearch, "tabu:tenure=5")
        >>> search.kind, search.label, search.tenure
        ('search', 'tabu:tenure=5', 5)
    """

    kind: ClassVar[str]
    name: ClassVar[str]
    api_version: ClassVar[int] = API_VERSION
    presets: ClassVar[dict[str, dict[str, Any]]] = {}
    """Named sets of option values. A class that has any gains the option `preset`."""
    requires: ClassVar[frozenset[str]] = frozenset()
    """What a problem must provide for this plugin to have a meaning on it."""
    reads_structure: ClassVar[bool] = False
    """Whether it looks at more of an instance than values and gains. Leaderboards mark such methods."""
    options: ClassVar[dict[str, Option]] = {}
    preset: str = "default"

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.options = {}
        for base in reversed(cls.__mro__):
            # A copy, since from Python 3.14 on reading the annotations adds to the class's dict.
            for key, value in list(vars(base).items()):
                if isinstance(value, Option):
                    hint = inspect.get_annotations(base, eval_str=True).get(key, type(value.default))
                    cls.options[key] = dataclasses.replace(value, type=hint)
                elif inherited := cls.options.get(key):  # a plain value is a new default
                    default = inherited.parse(f"{base.__name__}.{key}", value)
                    cls.options[key] = dataclasses.replace(inherited, default=default)
        if cls.presets:
            choices = Literal[("default", *cls.presets)]  # type: ignore[valid-type]
            preset = Option("default", "A named set of values for the other options.", type=choices)
            cls.options = {"preset": preset, **cls.options}

    def __init__(self, **given: Any) -> None:
        for key, value in given.items():
            if key not in self.options:
                raise unknown(f"option of {self.kind} {self.name}", key, self.options)
            setattr(self, key, self.options[key].parse(f"Option {key} of {self.name}", value))
        for key, value in self._defaults().items():
            if key not in given:
                setattr(self, key, value)
        self.check()

    def check(self) -> None:
        """Raise InputError if the options do not go together."""

    def imports(self) -> list[str]:
        """The modules that the options name, and that using the plugin would import.

        A spec that has any is refused if it comes from a result file. So import them late, not in `check`.

        Returns:
            Their names.
        """
        return []

    def _defaults(self) -> dict[str, Any]:
        return {key: item.default for key, item in self.options.items()} | self.presets.get(self.preset, {})

    def _spell(self, keys: list[str]) -> str:
        listed = ",".join(f"{key}={spell(getattr(self, key))}" for key in keys)
        return f"{self.name}:{listed}" if listed else self.name

    @property
    def spec(self) -> str:
        """The spec with every option, as result files hold it."""
        return self._spell(list(self.options))

    @property
    def label(self) -> str:
        """The shortest spec that names this configuration."""
        return self._spell([key for key, value in self._defaults().items() if getattr(self, key) != value])

    @classmethod
    def summary(cls) -> str:
        """What `lsopt plugins list` says of it.

        Returns:
            The first paragraph of the class's docstring, on one line.
        """
        return " ".join(inspect.cleandoc(cls.__doc__ or "").split("\n\n")[0].split())

    @classmethod
    def describe(cls) -> dict[str, Any]:
        """What `lsopt plugins show` says of it.

        Returns:
            Its kind, name, summary, options and presets, as plain data.
        """
        options = [
            {"name": key, "default": spell(item.default), "values": item.expects, "help": item.help}
            for key, item in cls.options.items()
        ]
        presets = {
            name: ", ".join(f"{key}={spell(value)}" for key, value in values.items())
            for name, values in cls.presets.items()
        }
        return {
            "kind": cls.kind,
            "name": cls.name,
            "summary": cls.summary(),
            "options": options,
            "presets": presets,
        }

    def __repr__(self) -> str:
        return f"<{self.kind} {self.spec}>"


def parse_spec(spec: str) -> tuple[str, dict[str, str]]:
    """Split a spec into its name and its options, still as text."""
    name, _, listed = spec.partition(":")
    options: dict[str, str] = {}
    for item in filter(str.strip, listed.split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        key = key.lower().replace("-", "_")
        if not (key and equals and value):
            raise InputError(f"In {spec!r}, write {item.strip()!r} as option=value.")
        if key in options:
            raise InputError(f"In {spec!r}, option {key} is given twice.")
        options[key] = value
    return name.strip(), options
