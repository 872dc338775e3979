"""Every public name says how to use it, and its examples are true."""

import doctest
import inspect
import re
import sys

import pytest

import lsopt
from lsopt import lanes, testing


def defined_by_lsopt(item):
    return (inspect.isclass(item) or inspect.isfunction(item)) and item.__module__.startswith("lsopt.")


PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (lsopt, testing, lanes)
    for name in getattr(module, "__all__", vars(module))
    if defined_by_lsopt(getattr(module, name))
}
# What a plugin author overrides or calls, where it is first declared.
METHODS = {
    f"{owner.__name__}.{name}": getattr(owner, name)
    for item in PUBLIC.values()
    for owner in getattr(item, "__mro__", ())
    if owner.__module__.startswith("lsopt.interfaces.")
    for name, member in vars(owner).items()
    if name[0] != "_" and (inspect.isfunction(member) or isinstance(member, classmethod))
    if not any(hasattr(base, name) for base in owner.__bases__)
}


def missing_from(function):
    text, signature = inspect.getdoc(function) or "", inspect.signature(function)
    arguments = text.partition("Args:\n")[2].partition("\n\n")[0]
    # An argument has an entry, or is named in that of another: "So are `format` and `index`."
    described = " ".join(re.findall(r"^ {4}[\w*, ]+:|`\w+`", arguments, re.MULTILINE))
    missing = [name for name in signature.parameters if name not in ["self", *re.findall(r"\w+", described)]]
    gives = signature.return_annotation not in (None, "None")
    return missing + ["a docstring"] * (not text) + ["Returns:"] * (gives and "Returns:\n" not in text)


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_arguments_returns_and_an_example(name):
    item = PUBLIC[name]
    assert "Example:\n" in (item.__doc__ or "")
    assert inspect.isclass(item) or missing_from(item) == []


@pytest.mark.parametrize("name", METHODS)
def test_a_method_of_an_interface_has_arguments_and_returns(name):
    assert missing_from(METHODS[name]) == []


# Those of commands train and solve. They have tests of their own.
QUICK = (
    "lsopt.interfaces",
    "lsopt.catalog",
    "lsopt.testing",
    "lsopt.lanes",
    "lsopt.primitives",
    "lsopt.fields",
)


@pytest.mark.parametrize(
    "module", sorted({i.__module__ for i in PUBLIC.values() if i.__module__.startswith(QUICK)})
)
def test_the_examples_are_true(module):
    failed, _ = doctest.testmod(sys.modules[module])
    lsopt.installed.cache_clear()  # forget what they registered
    assert not failed
