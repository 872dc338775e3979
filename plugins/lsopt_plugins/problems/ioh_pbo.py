"""IOHprofiler's pseudo-Boolean functions (Doerr et al. 2020), called through the `ioh` package."""

import dataclasses
import functools
from typing import Any

import numpy as np

import lsopt


class IohPbo(lsopt.BlackBoxProblem):
    """One of the 25 PBO functions of IOHprofiler, as a black box. Needs the ioh extra."""

    name = "ioh-pbo"
    function: str = lsopt.option("OneMax", "Its name, such as LeadingOnes or LABS, or its number.")
    n: int = lsopt.option(16, "The number of bits. Some functions need a square.", minimum=2, maximum=10_000)
    variant: int = lsopt.option(
        1,
        "IOHprofiler's instance: 1 is plain, 2 to 50 mask the bits, 51 to 100 permute them.",
        minimum=1,
        maximum=100,
    )

    @functools.cached_property
    def _only(self) -> lsopt.Instance:
        try:
            import ioh
        except ImportError:
            raise lsopt.InputError("This needs ioh. In lsopt's folder, run: pip install '.[ioh]'") from None
        names = ioh.ProblemClass.PBO.problems
        numbers = {key: number for number, name in names.items() for key in (name.lower(), str(number))}
        if (number := numbers.get(self.function.lower())) is None:
            listed = ", ".join(f"{name} ({number})" for number, name in sorted(names.items()))
            raise lsopt.InputError(f"Unknown PBO function {self.function!r}. Choose from: {listed}.")
        try:
            model = ioh.get_problem(number, self.variant, self.n, ioh.ProblemClass.PBO)
        except ValueError as error:
            raise lsopt.InputError(f"ioh cannot make {names[number]} with n={self.n}: {error}") from None
        return self.probed(model, self.n)

    def generate(self, rng: np.random.Generator) -> lsopt.Instance:
        return dataclasses.replace(self._only, data=dict(self._only.data))

    def call(self, model: Any, bits: np.ndarray, device: str) -> np.ndarray:
        values = np.array(model(bits.tolist()), float)
        if not np.isfinite(values).all():
            raise lsopt.InputError(f"ioh gives no finite value for {self.label}. Try another n.")
        return values
