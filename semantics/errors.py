"""Errors that the user can act on."""


class InputError(ValueError):
    """A file, query, option or stored object can't be used. The message says why."""


class WordNetError(RuntimeError):
    """WordNet's files could not be obtained."""
