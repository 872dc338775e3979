"""Checks of what every plugin declares, and of the kinds that run in no kernel."""

import contextlib
import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from lsopt.catalog import registry
from lsopt.catalog.specs import problems_of
from lsopt.data.instances import stream
from lsopt.errors import InputError, PluginError
from lsopt.interfaces.bit_problem import BitProblem
from lsopt.interfaces.format import Text
from lsopt.interfaces.options import spell
from lsopt.interfaces.plugin import parse_spec
from lsopt.interfaces.problem import Problem
from lsopt.learning.method import Method
from lsopt.learning.request import Request
from lsopt.learning.trained import Trained
from lsopt.results import storage
from lsopt.suites.grid import cells_of
from lsopt.testing.subject import Advice, NotApplicable, Subject, require

_NONSENSE = ("?", "0", "-1 -1\n", "1 2 x\n3\n", "{}", "[1]", "p\n", "nan nan nan\n", "\x00\ufffd\n")


def is_declared(subject: Subject) -> str:
    plugin = subject.plugin
    for key, text in parse_spec(plugin.spec)[1].items():
        value = getattr(plugin, key)
        require(
            spell(plugin.options[key].parse(f"Option {key}", text)) == spell(value) or float(text) == value,
            f"Option {key} cannot be read back from a spec, in which {value!r} is written {text}.",
        )
    if not plugin.summary():
        raise Advice("Give the class a docstring: `lsopt plugins list` shows its first paragraph.")
    return f"Result files will name it {plugin.spec}."


def _require_clean_refusal(subject: Subject, content: str) -> None:
    text = Text("sample", content)
    try:
        subject.plugin.matches(text)
        with contextlib.suppress(InputError):
            subject.plugin.read(text)
    except Exception as error:
        raise PluginError(
            f"A file that holds {content[:40]!r} raises {type(error).__name__}: {error}. `matches` must not "
            "raise, and `read` should raise `text.error(line, cause)`."
        ) from error


def refuses_nonsense(subject: Subject) -> str:
    for content in _NONSENSE:
        _require_clean_refusal(subject, content)
    return "Files of nonsense raise nothing but InputError."


def _written(subject: Subject) -> Iterator[tuple[BitProblem, Any, str]]:
    """The generated models that the format can write, with their problems and their text."""
    for problem in (kind() for kind in registry.installed().of(BitProblem).values() if kind.format):
        model = problem.generate(stream(problem, "train", 0))
        try:
            content = subject.plugin.write(model)
        except Exception:  # nothing says which models a format takes, other than a problem's `format`
            if problem.format == subject.plugin.name:
                raise
        else:
            yield problem, model, content


def reads_what_it_writes(subject: Subject) -> str:
    names = []
    for problem, model, content in _written(subject):
        reading = subject.plugin.read(Text("sample", content))[0]
        before = problem.instance(model)
        after = registry.create(Problem, reading.problem).instance(reading.model, before.sense)
        bits = np.random.default_rng(0).integers(2, size=(16, before.size), dtype=np.int8)
        require(
            after.size == before.size
            and np.allclose(problem.scores(before, bits), after.problem.scores(after, bits)),
            f"An instance of {problem.name} has other objectives once it is written and read.",
        )
        _require_clean_refusal(subject, content[: len(content) // 2])
        names.append(problem.name)
    if not names:
        raise NotApplicable("It writes the instances of no installed problem.")
    return f"Instances of {', '.join(names)} keep their objectives."


def factors_are_finite(subject: Subject) -> str:
    for arguments in itertools.product((-1e6, -1.0, 0.0, 0.7, 1e6), (0, 37, 99), (100,)):
        factor = subject.plugin.factor(*arguments)
        require(0 <= factor < math.inf, f"`factor{arguments}` is {factor}, not a finite number from 0 up.")
        require(
            factor == subject.plugin.factor(*arguments), f"Hidden randomness: `factor{arguments}` varies."
        )
    return "Factors are finite and repeat, also at extreme scores."


def cells_resolve(subject: Subject) -> str:
    cells = cells_of(subject.plugin)
    for cell in {(cell.problem, cell.name): cell for cell in cells}.values():  # one seed stands for all
        try:
            cell.check()
            _resolve(dict(cell.settings))
        except InputError as error:
            raise PluginError(f"Cell {cell.label}: {error}") from error
    return f"Its grid expands into {len(cells):,} cells, whose plugins exist and suit each other."


def _resolve(settings: dict[str, Any]) -> None:
    method = settings.pop("method", None)
    request = Request(**settings)
    if request.problem is None and (request.train or request.test):
        return  # the files decide the problem
    problems = problems_of(request.problem)
    if method is None:
        Method.of(problems, request.optimizer, request.encoder, request.network, request.head, request.search)
    elif request.problem is not None:
        Trained.find(method).method(problems)


def policy_loads(subject: Subject) -> str:
    runs = storage.load(subject.plugin.path, brief=True).runs
    require(runs and all(np.isfinite(run.weights).all() for run in runs), "It holds no finite weights.")
    return "It loads, with finite weights."
