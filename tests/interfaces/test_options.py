"""Options, as a plugin's author declares and inherits them."""

import pytest

import lsopt


class Wide(lsopt.FunctionProblem):
    name = "wide"
    n = 50
    sense = "min"

    def fitness(self, bits):
        return bits.sum(axis=1)


def test_a_plain_value_in_a_subclass_is_the_new_default_of_an_option():
    class Inheriting(Wide):
        pass

    for problem in Wide(), Inheriting():
        instance = problem.instance(problem.generate(None))
        assert (instance.size, instance.sense) == (50, "min")
    assert Wide(n=7).spec == "wide:n=7,sense=min,library=numpy"
    assert lsopt.FunctionProblem.options["n"].default == 32


def test_a_new_default_is_checked_like_any_value():
    with pytest.raises(lsopt.InputError, match=r"Empty\.n must be an integer ≥ 1"):
        type("Empty", (Wide,), {"n": 0})


def test_none_may_stand_first_in_a_type():
    class Limited(Wide):
        limit: None | int = lsopt.option(None, "A limit.")  # noqa: RUF036

    assert (Limited(limit="3").limit, Limited(limit="auto").limit) == (3, None)
