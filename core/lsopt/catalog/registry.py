"""Finds plugins through entry points, and turns specs into plugin objects."""

import functools
import inspect
import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from typing import Any, TypeVar

import pluggy

from lsopt.catalog import hooks
from lsopt.errors import InputError, PluginError, unknown
from lsopt.interfaces.plugin import API_VERSION, Plugin, parse_spec

P = TypeVar("P", bound=Plugin)
Registrable = TypeVar("Registrable", bound=Plugin | type[Plugin])

UNPACKAGED = "this script"
"""The package of plugins that come from `register`."""

# One --optimizer flag names either kind, so they cannot share a name.
_SHARED_NAMES = {"search": "optimizer", "trainer": "optimizer"}
_WRAPPERS = {"problem": "FunctionProblem", "network": "ModuleNetwork"}


@dataclass(frozen=True)
class Failure:
    """A plugin that could not be registered."""

    package: str
    name: str
    cause: str


class Registry:
    """The plugins of some entry points. A broken one is listed in `failures` and harms no other.

    Args:
        entry_points: They name modules that have a function `lsopt_plugins`.

    Example:
        >>> import lsopt
        >>> lsopt.installed().find(lsopt.Head, "argmax").kind
        'head'
    """

    def __init__(self, entry_points: Iterable[metadata.EntryPoint]) -> None:
        self.packages: dict[type[Plugin], str] = {}
        self.failures: list[Failure] = []
        self.defaults: dict[str, tuple[str, ...]] = {}
        manager = pluggy.PluginManager(hooks.PROJECT)
        manager.add_hookspecs(hooks)
        package_of = functools.cache(lambda distribution: distribution.name if distribution else "?")
        # Our own distribution goes first, so that no other can take a built-in's name.
        for point in sorted(entry_points, key=lambda p: (package_of(p.dist) != hooks.PROJECT, p.value)):
            package = package_of(point.dist)
            try:
                classes = self._load(manager, point)
            except (Exception, SystemExit) as error:
                self.failures.append(Failure(package, point.name, f"{type(error).__name__}: {error}"))
                continue
            if package == hooks.PROJECT:  # so far, the manager holds no module of another package
                for table in manager.hook.lsopt_defaults():
                    self.defaults |= table
            for plugin in classes:
                try:
                    self.add(plugin, package)
                except PluginError as error:
                    self.failures.append(Failure(package, getattr(plugin, "name", point.name), str(error)))

    @staticmethod
    def _load(manager: pluggy.PluginManager, point: metadata.EntryPoint) -> list[type[Plugin]]:
        module = point.load()
        manager.register(module, point.value)
        if not manager.get_hookcallers(module):
            raise PluginError(f"{point.value} has no function lsopt_plugins under @lsopt.hookimpl")
        others = manager.get_plugins() - {module}
        return [plugin for found in manager.subset_hook_caller("lsopt_plugins", others)() for plugin in found]

    def add(self, plugin: type[Plugin], package: str) -> None:
        """Register a class under its kind and name."""
        if not (isinstance(plugin, type) and issubclass(plugin, Plugin) and hasattr(plugin, "kind")):
            raise PluginError(f"{plugin!r} is not a subclass of one of lsopt's plugin kinds")
        if not getattr(plugin, "name", ""):
            raise PluginError(f"{plugin.__name__} has no name")
        if not re.fullmatch(r"[A-Za-z_][\w.-]*", str(plugin.name)):
            raise PluginError(f"the name {plugin.name!r} cannot stand in a spec: use letters, digits and -")
        if plugin.api_version != API_VERSION:
            raise PluginError(f"needs plugin API version {plugin.api_version}; this lsopt has {API_VERSION}")
        _require_methods(plugin)
        holder = self.holder(plugin.kind, plugin.name)
        if holder and package == self.packages[holder] == UNPACKAGED:  # a notebook cell was run again
            del self.packages[holder]
        elif holder and holder is not plugin:
            raise PluginError(f"the {holder.kind} name {plugin.name!r} is taken by {self.packages[holder]}")
        self.packages.setdefault(plugin, package)

    def holder(self, kind: str, name: str) -> type[Plugin] | None:
        """The plugin that has taken a name for a kind."""
        space = _SHARED_NAMES.get(kind, kind)
        namesakes = (plugin for plugin in self.packages if plugin.name == name)
        return next(
            (other for other in namesakes if _SHARED_NAMES.get(other.kind, other.kind) == space), None
        )

    def of(self, base: type[P]) -> dict[str, type[P]]:
        """The registered subclasses of `base`, by name."""
        key: tuple[Any, Any] = base, tuple(self.packages)
        return {plugin.name: plugin for plugin in _subclasses(*key)}

    def find(self, base: type[P], name: str) -> type[P]:
        """The subclass of `base` called `name`."""
        found = self.of(base)
        for spelling in (name, name.lower()):
            if spelling in found:
                return found[spelling]
        self.explain_failure(name)
        self.explain_own_failures()
        raise unknown(getattr(base, "kind", "plugin"), name, found)

    def select(self, name: str | None = None, kind: str | None = None) -> list[type[Plugin]]:
        """The plugins of a name or a kind, or all, by kind."""
        plugins = sorted(self.packages, key=lambda plugin: plugin.kind)
        for what, wanted in (("kind", kind), ("name", name)):
            known = {getattr(plugin, what) for plugin in plugins}
            if wanted is not None and wanted not in known:
                self.explain_failure(wanted)
                self.explain_own_failures()
                raise unknown("plugin" if what == "name" else "kind of plugin", wanted, known)
            plugins = [plugin for plugin in plugins if wanted in (None, getattr(plugin, what))]
        return plugins

    def describe(self, name: str | None = None, kind: str | None = None) -> list[dict[str, Any]]:
        """What `select` finds, as plain data for help and reference docs."""
        return [plugin.describe() | {"package": self.packages[plugin]} for plugin in self.select(name, kind)]

    def explain_failure(self, name: str) -> None:
        """Raise PluginError if a plugin of this name is missing because it did not load."""
        for failure in self.failures:
            if failure.name == name:
                raise PluginError(f"Plugin {name!r} of {failure.package} did not load: {failure.cause}")

    def explain_own_failures(self) -> None:
        """Raise PluginError if built-in plugins did not load: then any name may be missing for that cause."""
        for failure in self.failures:
            if failure.package == hooks.PROJECT:
                raise PluginError(f"lsopt's own plugins ({failure.name}) did not load: {failure.cause}")


def _require_methods(plugin: type) -> None:
    if inspect.isabstract(plugin):
        missing = ", ".join(sorted(vars(plugin)["__abstractmethods__"]))
        raise PluginError(f"{plugin.__name__} does not define {missing}")


@functools.lru_cache(64)
def _subclasses(base: type, plugins: tuple[type, ...]) -> list[Any]:
    return [plugin for plugin in plugins if issubclass(plugin, base)]


@functools.cache
def installed() -> Registry:
    """Find the plugins of every installed package, once.

    Returns:
        Their registry.

    Example:
        >>> import lsopt
        >>> "tabu" in lsopt.installed().of(lsopt.Encoder)
        True
    """
    return Registry(metadata.entry_points(group=hooks.PROJECT))


def register(plugin: Registrable) -> Registrable:
    """Let specs and result files in this process name a plugin class or object. Also a class decorator.

    It replaces a plugin of that name that was registered in this way, but never an installed one.

    Args:
        plugin: A class, or an object whose options become the defaults.

    Returns:
        `plugin` itself.

    Example:
        >>> import lsopt
        >>> @lsopt.register
        ... class Flat(lsopt.Schedule):
        ...     name = "flat"
        ...
        ...     def factor(self, score, generation, generations):
        ...         return 1.0
        >>> lsopt.create(lsopt.Schedule, "flat")
        <schedule flat>
    """
    try:
        installed().add(_class_of(plugin) if isinstance(plugin, Plugin) else plugin, UNPACKAGED)
    except PluginError as error:
        raise PluginError(f"Cannot register {getattr(plugin, '__name__', 'the plugin')}: {error}.") from None
    return plugin


def _class_of(plugin: Plugin) -> type[Plugin]:
    """A class whose objects start as copies of `plugin`."""

    def __init__(self: Plugin, **given: Any) -> None:
        for key, value in vars(plugin).items():  # less what was cached for other options
            if not isinstance(getattr(type(plugin), key, None), functools.cached_property):
                setattr(self, key, value)
        Plugin.__init__(self, **{key: getattr(plugin, key) for key in plugin.options} | given)

    members = {"name": getattr(plugin, "name", ""), "__doc__": plugin.__doc__, "__init__": __init__}
    return type(type(plugin).__name__, (type(plugin),), members)


def create(base: type[P], spec: object) -> P:
    """Make a plugin.

    Args:
        base: The base class of its kind, such as `lsopt.Encoder`.
        spec: A spec such as `tabu:tenure=5`, a class, or an object, which is only checked.

    Returns:
        The plugin, with its options set.

    Raises:
        InputError: The name or an option is unknown, or a value is invalid.

    Example:
        >>> import lsopt
        >>> lsopt.create(lsopt.Head, "softmax:temperature=2").temperature
        2.0
    """
    if isinstance(spec, str):
        name, options = parse_spec(spec)
        return installed().find(base, name)(**options)
    if isinstance(spec, type) and issubclass(spec, base):
        _require_methods(spec)
        spec = spec()
    if not isinstance(spec, base):
        kind = getattr(base, "kind", "Plugin")
        wrapper = _WRAPPERS.get(kind) if callable(spec) else None
        hint = f" Wrap it in lsopt.{wrapper}." if wrapper else ""
        raise InputError(f"Expected a spec or a plugin of the kind {kind}, not {spec!r}.{hint}")
    if not hasattr(spec, "name"):
        raise PluginError(f"{type(spec).__name__} needs a `name`.")
    return spec
