"""A method: an optimizer with the encoder, network and head that it trains, or a local search alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from lsopt import registry
from lsopt.agent import Agent, Shape
from lsopt.errors import InputError
from lsopt.instances import Instances
from lsopt.optimizer import LocalSearch, Optimizer
from lsopt.parts import Encoder, Head, Network
from lsopt.plugin import Plugin
from lsopt.policy import Policy
from lsopt.problem import Problem

MAX_LOOKAHEAD_SIZE = 5000
P = TypeVar("P", bound=Plugin)
Spec = str | Plugin | type[Plugin]
"""A plugin named by a spec string, or given as a class or an object."""
Specs = Spec | Sequence[Spec]


def split_joined(specs: Specs) -> list[Spec]:
    """The parts of `a+b`. A plus that no name follows, as in 1e+3, joins nothing."""
    if isinstance(specs, str):
        return list(re.split(r"\+(?=\s*[A-Za-z_])", specs))
    return list(specs) if isinstance(specs, Sequence) else [specs]


def common_ground(problems: Sequence[Problem]) -> frozenset[str]:
    """What all these problems provide."""
    return frozenset.intersection(*(problem.provides for problem in problems))


def fitting(base: type[P], spec: Any, problems: Sequence[Problem], role: str = "default") -> P:
    """Make the plugin that `spec` names, or else the one with `role`. It must suit the problems."""
    provides = common_ground(problems)
    installed = registry.installed()
    plugin = installed.cast(base, role, provides) if spec is None else registry.create(base, spec)
    if plugin and plugin.requires <= provides:
        return plugin
    names = " + ".join(dict.fromkeys(problem.name for problem in problems))
    fit = ", ".join(sorted(name for name, other in installed.of(base).items() if other.requires <= provides))
    what = f"The {plugin.kind} {plugin.name} has no meaning on" if plugin else f"No {role} {base.kind} suits"
    raise InputError(f"{what} problem {names}. The {base.kind} plugins that fit: {fit or 'none'}.")


@dataclass(frozen=True)
class Method:
    optimizer: Optimizer
    encoders: tuple[Encoder, ...] = ()
    network: Network | None = None
    head: Head | None = None

    @classmethod
    def of(
        cls,
        problems: Sequence[Problem],
        optimizer: Spec | None = None,
        encoder: Specs | None = None,
        network: Spec | None = None,
        head: Spec | None = None,
    ) -> "Method":
        """Resolve specs, with defaults that suit the problems."""
        chosen = fitting(Optimizer, optimizer, problems)
        specs = [None] if encoder is None else split_joined(encoder)
        if isinstance(chosen, LocalSearch):
            # Unused, but a misspelt name should not pass in silence.
            for base, spec in [*((Encoder, spec) for spec in specs), (Network, network), (Head, head)]:
                if spec is not None:
                    registry.create(base, spec)
            return cls(chosen)
        encoders = tuple(fitting(Encoder, spec, problems) for spec in specs)
        return cls(chosen, encoders, fitting(Network, network, problems), fitting(Head, head, problems))

    def check(self, instances: Instances) -> None:
        """Raise InputError unless every part suits these instances."""
        for plugin in self.plugins:
            fitting(Optimizer if plugin is self.optimizer else _kind_of(plugin), plugin, instances.problems)
        agent = self.agent(instances.shape)
        if agent.looks_ahead and instances.shape.size > MAX_LOOKAHEAD_SIZE:
            raise InputError(f"A method that looks ahead takes at most {MAX_LOOKAHEAD_SIZE:,} bits.")
        agent.state(instances.shape)

    @property
    def plugins(self) -> list[Plugin]:
        return [part for part in (*self.encoders, self.network, self.head, self.optimizer) if part]

    @property
    def uses_torch(self) -> bool:
        return self.optimizer.follows_gradients or bool(self.network and not self.network.compiled)

    def agent(self, shape: Shape, sampling: bool = False) -> Agent:
        """What the evaluator runs. With `sampling`, the head is one that has a distribution."""
        if isinstance(self.optimizer, LocalSearch):
            return self.optimizer
        assert self.network and self.head
        head = self.head
        if sampling and not head.has_distribution:
            head = registry.installed().cast(Head, "sampler") or head
        return Policy(self.encoders, self.network, head, shape)

    def settings(self) -> dict[str, Any]:
        """The full specs, and what the leaderboard needs to know without the plugins."""
        settings: dict[str, Any] = {"optimizer": self.optimizer.spec}
        if self.network and self.head:
            settings["encoder"] = "+".join(encoder.spec for encoder in self.encoders)
            settings |= {"network": self.network.spec, "head": self.head.spec}
        else:
            settings["parameters"] = ",".join(getattr(self.optimizer, "parameters", ()))
        return settings | {"reads_structure": any(plugin.reads_structure for plugin in self.plugins)}

    @property
    def label(self) -> str:
        """The short specs of the parts, without a network that is the default."""
        parts = ["+".join(encoder.label for encoder in self.encoders)]
        network = self.network
        if network and not (
            "default" in vars(type(network)).get("roles", ()) and network.label == network.name
        ):
            parts.append(network.label)
        parts += [self.head.label if self.head else "", self.optimizer.label]
        return " ".join(filter(None, parts))


def _kind_of(plugin: Plugin) -> type[Plugin]:
    return next(base for base in (Encoder, Network, Head) if isinstance(plugin, base))
