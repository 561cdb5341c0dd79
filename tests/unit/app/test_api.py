"""The shape of the Python interface."""

import inspect
import re

import pytest

import senserank

FUNCTIONS = [
    *(
        value
        for value in (getattr(senserank, name) for name in senserank.__all__)
        if inspect.isfunction(value) and value.__module__.startswith("senserank.api.")
    ),
    *(value for value in vars(senserank.Searcher).values() if inspect.isfunction(value)),
]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__qualname__)
def test_a_docstring_describes_each_parameter_and_the_result(function):
    signature = inspect.signature(function)
    described = re.findall(r":param (\w+):", function.__doc__)
    assert described == [name for name in signature.parameters if name != "self"]
    assert (":return:" in function.__doc__) == (signature.return_annotation is not None)
