"""Remembering what a model makes of a word or a query, since the same ones keep coming."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from senserank.semantics.model import Model

MAX_WORDS, MAX_WORD_CHARACTERS = 20_000, 40

P = ParamSpec("P")
T = TypeVar("T")
Reader = Callable[Concatenate[str, Model, P], T]


def remembered(
    size: int = MAX_WORDS, max_characters: int = MAX_WORD_CHARACTERS
) -> Callable[[Reader[P, T]], Reader[P, T]]:
    """Let a function of a text and a model keep its latest results, as long as the model lives.

    Callers share those results, and so must not change them.
    """

    def decorate(function: Any) -> Any:
        @wraps(function)
        def recall(text: str, model: Model, *more: Any) -> Any:
            if len(text) > max_characters:
                return function(text, model, *more)
            if function not in model.memory:
                cached = lru_cache(size)(lambda text, *more: function(text, model, *more))
                model.memory[function] = cached
            return model.memory[function](text, *more)

        return recall

    return decorate
