"""Errors that the user can act on."""

from collections.abc import Sequence


class InputError(ValueError):
    """A file, query, option or stored object can't be used. The message says why."""


class WordNetError(RuntimeError):
    """WordNet's files could not be obtained."""


def check_choice(kind: str, name: str, names: Sequence[str]) -> None:
    """Raise an `InputError` that lists the valid names, unless `name` is one of them."""
    if name not in names:
        raise InputError(f"no {kind} is named {name!r}; use {', '.join(names)}")
