"""Remembering what a model makes of a word, since queries keep using the same words."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from senserank.semantics.model import Model

MAX_WORDS, MAX_CHARACTERS = 20_000, 40

P = ParamSpec("P")
T = TypeVar("T")
OfWord = Callable[Concatenate[str, Model, P], T]


def remembered(function: OfWord[P, T]) -> OfWord[P, T]:
    """Let a function of a word and a model keep its latest results, as long as the model lives.

    Callers share those results, and so must not change them.
    """
    call: Any = function

    @wraps(function)
    def recall(word: str, model: Model, *more: Any) -> Any:
        if len(word) > MAX_CHARACTERS:
            return call(word, model, *more)
        if function not in model.memory:
            cached = lru_cache(MAX_WORDS)(lambda word, *more: call(word, model, *more))
            model.memory[function] = cached
        return model.memory[function](word, *more)

    return recall  # type: ignore[return-value]
