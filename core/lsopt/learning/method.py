"""A method: an optimizer with the encoder, network and head that it trains, or with a local search."""

from collections.abc import Sequence
from dataclasses import dataclass

from lsopt.catalog import registry
from lsopt.catalog.defaults import default, is_default
from lsopt.catalog.specs import P, Spec, Specs, fitting, split_joined
from lsopt.data.instances import Instances
from lsopt.engine import pairs
from lsopt.engine.local_policy import LocalPolicy
from lsopt.engine.policy import Policy
from lsopt.errors import InputError
from lsopt.interfaces.agent import Agent, Shape
from lsopt.interfaces.encoder import Encoder
from lsopt.interfaces.head import Head
from lsopt.interfaces.network import Network
from lsopt.interfaces.optimizer import Optimizer
from lsopt.interfaces.plugin import Plugin
from lsopt.interfaces.problem import Problem
from lsopt.interfaces.search import LocalSearch
from lsopt.interfaces.sweeping import RecurrentNetwork, SweepingHead
from lsopt.results.settings import MethodSettings, spec_of


@dataclass(frozen=True)
class Method:
    optimizer: Optimizer
    encoders: tuple[Encoder, ...] = ()
    network: Network | None = None
    head: Head | None = None
    search: LocalSearch | None = None
    """A search whose parameters the optimizer trains, in place of a network's."""

    @classmethod
    def of(
        cls,
        problems: Sequence[Problem],
        optimizer: Spec | None = None,
        encoder: Specs | None = None,
        network: Spec | None = None,
        head: Spec | None = None,
        search: Spec | None = None,
    ) -> "Method":
        """Resolve specs, with defaults that suit the problems."""
        chosen = fitting(Optimizer, optimizer, problems)
        specs = [None] if encoder is None else split_joined(encoder)
        if isinstance(chosen, LocalSearch) or search is not None:
            # Unused, but a misspelt name should not pass in silence.
            for base, spec in [*((Encoder, spec) for spec in specs), (Network, network), (Head, head)]:
                if spec is not None:
                    registry.create(base, spec)
            return cls(chosen, search=None if search is None else _trainable(search, chosen, problems))
        local = _is_a(SweepingHead, Head, head) or _is_a(RecurrentNetwork, Network, network)

        def part(base: type[P], spec: Spec | None) -> P:
            return fitting(base, spec, problems, f"local {base.kind}" if local else None)

        encoders = tuple(part(Encoder, spec) for spec in specs)
        return cls(chosen, encoders, part(Network, network), part(Head, head))

    def check(self, instances: Instances) -> Agent:
        """Raise InputError unless every part suits these instances. Return the agent that was checked."""
        for plugin in self.plugins:
            fitting(_kind_of(plugin), plugin, instances.problems)
        agent = self.agent(instances.shape)
        pairs.cheapest_form(agent, instances)
        agent.state(instances.shape)
        return agent

    @property
    def plugins(self) -> list[Plugin]:
        return [
            part for part in (*self.encoders, self.network, self.head, self.search, self.optimizer) if part
        ]

    @property
    def local_search(self) -> LocalSearch | None:
        """The search that makes the moves, whoever tunes it. None for a policy."""
        return self.optimizer if isinstance(self.optimizer, LocalSearch) else self.search

    @property
    def uses_torch(self) -> bool:
        return self.optimizer.follows_gradients or bool(self.network and not self.network.compiled)

    def agent(self, shape: Shape, sampling: bool = False) -> Agent:
        """What the evaluator runs. With `sampling`, the head is one that has a distribution."""
        if self.local_search:
            return self.local_search
        assert self.network and self.head
        head = self.head
        if isinstance(head, SweepingHead):
            if self.optimizer.follows_gradients:
                raise InputError(
                    f"{self.optimizer.name} needs the probability of one move in each step, and the head "
                    f"{head.name} flips many bits. Train it with an evolution strategy, such as cma-es."
                )
            return LocalPolicy(self.encoders, self.network, head, shape)
        if isinstance(self.network, RecurrentNetwork):
            raise InputError(
                f"The network {self.network.name} scores a block of bits at a time, and the head {head.name} "
                "chooses among all of them. Leave out --head, or choose one that sweeps."
            )
        if sampling and not head.has_distribution:
            head = default(Head, "sampler") or head
        return Policy(self.encoders, self.network, head, shape)

    def settings(self) -> MethodSettings:
        """The full specs, and what the leaderboard needs to know without the plugins."""
        search = self.local_search
        return MethodSettings(
            optimizer=self.optimizer.spec,
            encoder="+".join(encoder.spec for encoder in self.encoders) or None,
            network=spec_of(self.network),
            head=spec_of(self.head),
            search=spec_of(self.search),
            parameters=",".join(search.parameters) if search else None,
            reads_structure=any(plugin.reads_structure for plugin in self.plugins),
        )

    @property
    def label(self) -> str:
        """The short specs of the parts, without a network that is the default."""
        parts = ["+".join(encoder.label for encoder in self.encoders)]
        network = self.network
        if network and not (is_default(network) and network.label == network.name):
            parts.append(network.label)
        parts += [part.label for part in (self.head, self.search, self.optimizer) if part]
        return " ".join(filter(None, parts))


def _is_a(subclass: type, base: type[Plugin], spec: Spec | None) -> bool:
    return spec is not None and isinstance(registry.create(base, spec), subclass)


def _kind_of(plugin: Plugin) -> type[Plugin]:
    return next(base for base in (Encoder, Network, Head, Optimizer) if isinstance(plugin, base))


def _trainable(search: Spec, trainer: Optimizer, problems: Sequence[Problem]) -> LocalSearch:
    if isinstance(trainer, LocalSearch) or trainer.follows_gradients:
        raise InputError(
            f"{trainer.name} cannot tune the parameters of a search. Use an evolution strategy, such as "
            "the default optimizer."
        )
    return fitting(LocalSearch, search, problems)
