"""Messages for plugins that do not compile, the debug device, and the key of the kernel cache."""

import importlib
import inspect
import math
import sys

import numpy as np
import pytest

import lsopt
from lsopt.compiler.linker import Linker

TINY = {"problem": "nk:n=6,k=1", "test_instances": 1, "restarts": 1, "steps": 2}


def helper(p):
    return p.gains[0] + "one"  # fault


class Search(lsopt.LocalSearch):
    name = "faulty"


class MissingOption(Search):
    def choose(self, p, s):
        return self.tenure  # fault


class MisspeltField(Search):
    def choose(self, p, s):
        return lsopt.argbest(p, p.gain)  # fault


class ArrayMethod(Search):
    def choose(self, p, s):
        return p.gains.argmax()  # fault


class Allocation(Search):
    def choose(self, p, s):
        return int(np.zeros(p.n)[0])  # fault


class Import(Search):
    def choose(self, p, s):
        import random  # fault

        return random.randrange(2)


class Assignment(Search):
    def choose(self, p, s):
        self.last = 1  # fault
        return 0


class BadHelper(Search):
    def choose(self, p, s):
        return helper(p)


class BadPrimitiveCall(Search):
    def choose(self, p, s):
        return lsopt.argbest(p, 3)  # fault


class NoMove(Search):
    def choose(self, p, s):  # fault
        pass


class Recursion(Search):
    def choose(self, p, s):  # fault
        return self.choose(p, s)


def faulty_line(holder):
    lines, first = inspect.getsourcelines(holder)
    return first + next(i for i, line in enumerate(lines) if line.endswith("# fault\n"))


@pytest.mark.parametrize(
    ("search", "cause"),
    [
        (MissingOption, "no attribute 'tenure'"),
        (MisspeltField, "`p` has no field 'gain'. Did you mean 'gains'?"),
        (ArrayMethod, "only indexing and len"),
        (Allocation, "Declare arrays in `state`"),
        (Import, "not supported"),
        (Assignment, "cannot assign to attributes"),
        (BadHelper, "add cannot take"),
        (BadPrimitiveCall, "lsopt.argbest(p, 3)"),
        (NoMove, "what it returns does not fit"),
        (Recursion, "cannot call itself"),
    ],
)
def test_a_compile_failure_names_the_plugin_file_and_line(search, cause):
    with pytest.raises(lsopt.PluginError) as caught:
        lsopt.evaluate(search, **TINY)
    message, line = str(caught.value), faulty_line(helper if search is BadHelper else search)
    assert message.startswith(f"The search faulty at {__file__}, line {line}, does not compile")
    assert cause in message
    assert len(message) < len(__file__) + 300


class TooFewFeatures(lsopt.Encoder):
    name, features = "short", ("one", "two")

    def encode(self, p, s, i):  # fault
        return (lsopt.gain(p, i),)


@pytest.mark.parametrize("device", ["cpu", "debug"])
def test_a_wrong_return_value_is_traced_to_its_method(device):
    with pytest.raises(lsopt.PluginError, match=f"encoder short at .*, line {faulty_line(TooFewFeatures)},"):
        lsopt.run(**TINY, encoder=TooFewFeatures, train_instances=1, validation_instances=1, device=device)


def test_debug_mode_runs_the_real_object_as_plain_python(capsys):
    class Chatty(Search):
        unread = "only a debugger asks for this"

        def choose(self, p, s):
            print(sys._getframe().f_locals["self"].unread, p.bits)
            return 0

    lsopt.evaluate(Chatty, **TINY, device="debug")
    assert capsys.readouterr().out.count("only a debugger asks for this array([") == 2


def test_debug_mode_points_at_an_index_out_of_range():
    class Overrun(Search):
        def choose(self, p, s):
            return p.gains[1000]  # fault

    with pytest.raises(lsopt.PluginError, match=f"line {faulty_line(Overrun)}, raised IndexError"):
        lsopt.evaluate(Overrun, **TINY, device="debug")


def test_editing_a_helper_in_another_file_changes_the_kernel(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "edited_search.py").write_text(
        "import lsopt, edited_helper\n"
        "class Fixed(lsopt.LocalSearch):\n"
        "    name = 'fixed'\n"
        "    def choose(self, p, s):\n"
        "        return edited_helper.move()\n"
    )
    for move in (1, 4):
        (tmp_path / "edited_helper.py").write_text(f"def move():\n    return {move}\n")
        importlib.invalidate_caches()
        search = importlib.import_module("edited_search").Fixed
        del sys.modules["edited_search"], sys.modules["edited_helper"]
        result = lsopt.evaluate(search, **TINY, record=1)
        assert result.runs[0].test.trajectories["moves"].tolist() == [[move, move]]


def key_of(source, **names):
    scope = {"__name__": "plugin", "np": np, "math": math, **names}
    exec(source, scope)
    return Linker(lambda function, inline: function, {}).copy(scope["f"])[1]


@pytest.mark.parametrize(
    ("source", "before", "after"),
    [
        ("C = {}\ndef f(): return C", "1", "1.0"),
        ("T = np.zeros(5000); T[2500] = {}\ndef f(): return T[0]", "1", "2"),
        ("T = np.zeros(5000); T[2500] = {}\ndef f(t=T): return t[0]", "1", "2"),
        ("g = {}.floor\ndef f(): return g(1.5)", "np", "math"),
        ("def make(c): return lambda: c\ng = make({})\ndef f(): return g()", "1", "2"),
        ("def h(): return {}\ndef g(): return h()\ndef f(): return g()", "1", "2"),
        ("class A:\n x = {}\n def g(self): return self.x\na = A()\ndef f(): return a.g()", "1", "2"),
        ("import numba\n@numba.njit\ndef g(): return {}\ndef f(): return g()", "1", "2"),
        ("import numba\n@numba.vectorize\ndef g(x): return {}\ndef f(): return g(0)", "1", "2"),
    ],
)
def test_the_cache_key_covers_all_that_a_function_reaches(source, before, after):
    assert key_of(source.format(before)) == key_of(source.format(before)) != key_of(source.format(after))


def test_the_debug_device_also_suggests_a_field():
    with pytest.raises(lsopt.PluginError, match=r"`p` has no field 'gain'\. Did you mean 'gains'"):
        lsopt.evaluate(MisspeltField, device="debug", **TINY)
