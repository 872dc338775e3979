"""The trained parameters that a run starts from, if not from nothing."""

import hashlib
import os
from dataclasses import dataclass

import numpy as np

from lsopt.catalog import registry
from lsopt.data.fingerprints import FINGERPRINT_DTYPE
from lsopt.errors import InputError
from lsopt.interfaces.optimizer import Trainer
from lsopt.interfaces.plugin import parse_spec
from lsopt.interfaces.problem import Problem
from lsopt.learning.method import Method
from lsopt.learning.request import Request
from lsopt.learning.trained import Trained
from lsopt.results.naming import refuse_imports
from lsopt.results.result import Result


@dataclass(frozen=True)
class Origin:
    """What `--init` named."""

    label: str
    weights: np.ndarray
    seen: np.ndarray
    """The fingerprints of the instances that the weights were trained or validated on."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.weights.tobytes()).hexdigest()[:16]

    @classmethod
    def kept_in(cls, checkpoint: Result) -> "Origin | None":
        """The origin of a stored run. So resuming needs no other file."""
        label = checkpoint.settings.training.init
        if label is None or not checkpoint.runs:
            return None
        return cls(label, checkpoint.runs[0].resume["origin"], checkpoint.fingerprints["init"])


def method_and_origin(request: Request, problems: list[Problem]) -> tuple[Method, Origin | None]:
    """The method that a request names, with the parts of its `init`, and the parameters to start from."""
    parts = request.encoder, request.network, request.head
    asked = Method.of(problems, request.optimizer, *parts, search=request.search)
    if request.init is None or isinstance(request.init, Origin):
        return asked, request.init
    trained = Trained.find(request.init)
    base = trained.method(problems)
    label = os.fspath(request.init) if isinstance(request.init, str | os.PathLike) else base.label
    for part in ("encoder", "network", "search"):
        given, its_own = getattr(asked.settings(), part), getattr(base.settings(), part)
        its_own = its_own or (part == "search" and base.local_search and base.local_search.spec)
        if getattr(request, part) is not None and given != its_own:
            raise InputError(f"--init {label} brings its own {part}, or none. Leave out --{part}.")
    trainer = request.optimizer or _trainer_of(trained)
    if base.local_search:
        method = Method.of(problems, trainer, search=base.local_search)
    else:
        method = Method.of(problems, trainer, base.encoders, base.network, request.head or base.head)
        if method.local_search:
            raise InputError(f"{method.optimizer.name} is a local search, and cannot train {label} further.")
    if trained.result is None:
        return method, None
    seen = [prints for split, prints in trained.result.fingerprints.items() if split != "test"]
    weights = np.asarray(trained.result.best_run().weights, np.float64)
    return method, Origin(label, weights, np.concatenate([np.zeros(0, FINGERPRINT_DTYPE), *seen]))


def _trainer_of(trained: Trained) -> str | None:
    """The trainer that made a result, if it is installed. Else None, for the default one."""
    spec = trained.result.settings.method.optimizer if trained.result else None
    if spec is None or parse_spec(spec)[0] not in registry.installed().of(Trainer):
        return None
    refuse_imports({"optimizer": spec})
    return spec
