"""A network that is given as any `torch.nn.Module`."""

import copy
import threading
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from lsopt.errors import InputError, PluginError
from lsopt.interfaces.network import Network
from lsopt.interfaces.options import option

if TYPE_CHECKING:
    from torch import Tensor
    from torch.nn import Module

_BORROWING = threading.RLock()  # `functional_call` swaps a module's parameters while it runs


class ModuleNetwork(Network):
    """A network given as a torch module, or as a function `(inputs, outputs)` that makes one.

    Pass either, or subclass and define `make`. Training starts from a given module's own weights, and
    never changes it; a module that is made starts from weights drawn under the run's seed.

    Args:
        module: The module, or the function that makes one.
        name: The network's name in results.
        **given: The option `layout`.

    Example:
        >>> import torch
        >>> network = lsopt.ModuleNetwork(lambda inputs, outputs: torch.nn.Linear(inputs, outputs))
        >>> result = lsopt.run(network=network, generations=10)
    """

    compiled = False
    requires = frozenset()
    layout: Literal["moves", "flat"] | None = option(
        None,
        "moves: [batch, move, feature] to [batch, move]. flat: [batch, input] to [batch, action]. "
        "auto is moves if the problem has as many moves as entries to encode.",
    )

    def __init__(self, module: Any = None, *, name: str | None = None, **given: Any) -> None:
        if module is not None:
            if not callable(module):
                raise InputError(f"Expected a torch module or a function that makes one, not {module!r}.")
            is_module = hasattr(module, "named_parameters") and not isinstance(module, type)
            make = (lambda inputs, outputs: copy.deepcopy(module)) if is_module else module
            vars(self).update(make=make, name=name or getattr(self, "name", "module"))
        elif not hasattr(self, "name"):
            raise InputError("ModuleNetwork needs a module, or a subclass with a name.")
        super().__init__(**given)

    def make(self, inputs: int, outputs: int) -> "Module":
        """A new module whose last dimension goes from `inputs` to `outputs`."""
        raise PluginError(f"Network {self.name} must define `make`.")

    def setup(self) -> None:
        import torch

        shape = self.shape
        self.per_move = self.layout == "moves" or (self.layout is None and shape.size == shape.moves)
        if self.per_move and shape.size != shape.moves:
            raise InputError(f"Network {self.name} needs layout=flat on this problem.")
        self._sizes = (self.inputs, 1) if self.per_move else (self.inputs * shape.size, shape.moves)
        self._copies = {"cpu": self._made(0)}
        self._shapes = {name: weights.shape for name, weights in _trained(self._copies["cpu"]).items()}
        if not self._shapes:
            raise InputError(f"The module of network {self.name} has no parameter to train.")
        given = (2, shape.size, self.inputs) if self.per_move else (2, self._sizes[0])
        needs = f"The module of network {self.name} must map shape {given} to {(2, shape.moves)}"
        try:
            with torch.no_grad():
                found = self._copies["cpu"](torch.zeros(given))
        except (RuntimeError, TypeError, ValueError, IndexError, AssertionError) as error:
            raise InputError(f"{needs}, but it raised {type(error).__name__}: {error}") from error
        if getattr(found, "shape", None) not in ((2, shape.moves), (2, shape.moves, 1)):
            got = f"shape {tuple(found.shape)}" if torch.is_tensor(found) else f"a {type(found).__name__}"
            raise InputError(f"{needs}, but it returned {got}.")

    def _made(self, seed: int) -> "Module":
        """In evaluation mode, since dropout and batch statistics would make episodes unrepeatable."""
        import torch

        with _BORROWING, torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            module = self.make(*self._sizes)
        if not isinstance(module, torch.nn.Module):
            raise InputError(f"Network {self.name} must make a torch module, not {module!r}.")
        return module.to("cpu", torch.float32).eval()

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        weights = _trained(self._made(int(rng.integers(1 << 63)))).values()
        return np.concatenate([part.detach().numpy().ravel() for part in weights])

    def module(self, weights: np.ndarray) -> "Module":
        """Put trained weights into a copy of the module. Call it on the network that `bind` returns.

        Args:
            weights: Those of a run, such as `result.runs[0].weights`.

        Returns:
            The copy.
        """
        import torch

        module = copy.deepcopy(self._copies["cpu"])
        torch.nn.utils.vector_to_parameters(torch.tensor(weights).float(), _trained(module).values())
        return module

    def forward(self, w: Any, s: Any, x: Any, scores: Any, n: int, stride: int) -> None:
        raise NotImplementedError("The stepwise evaluator calls `torch_forward`.")

    def torch_forward(self, w: "Tensor", features: "Tensor", mask: "Tensor") -> "Tensor":
        import torch

        if not self.per_move:
            return self._apply(w, features[:, :, : self.shape.size].transpose(1, 2).flatten(1))
        # Each size goes through by itself, so that the module never sees padding.
        sizes, parts, places = mask.sum(1), [], []
        for size in sizes.unique().tolist():
            places.append((sizes == size).nonzero()[:, 0])
            scores = self._apply(w, features[places[-1], :, :size].transpose(1, 2).contiguous())
            parts.append(torch.nn.functional.pad(scores, (0, features.shape[2] - size)))
        return parts[0] if len(parts) == 1 else torch.cat(parts)[torch.cat(places).argsort()]

    def _apply(self, w: "Tensor", x: "Tensor") -> "Tensor":
        import torch

        pieces = w.split([shape.numel() for shape in self._shapes.values()])
        weights = {
            name: piece.view(self._shapes[name]) for name, piece in zip(self._shapes, pieces, strict=True)
        }
        with _BORROWING:
            if str(w.device) not in self._copies:
                self._copies[str(w.device)] = copy.deepcopy(self._copies["cpu"]).to(w.device)
            return torch.func.functional_call(self._copies[str(w.device)], weights, (x,)).flatten(1)


def _trained(module: "Module") -> dict[str, "Tensor"]:
    return {name: weights for name, weights in module.named_parameters() if weights.requires_grad}
