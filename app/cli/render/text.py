"""Fits text to the width of a terminal."""

from collections.abc import Iterable

from senserank.terminal import one_line

WIDTH = 100
_ELLIPSIS = "..."
_READ_PER_SHOWN = 4  # characters; runs of white space shrink, and a text may have millions


def shortened(text: str, width: int) -> str:
    """Return the text as one printable line of at most `width` characters."""
    line = one_line(text[: _READ_PER_SHOWN * width])
    return line if len(line) <= width else line[: width - len(_ELLIPSIS)] + _ELLIPSIS


def excerpt(parts: Iterable[str], width: int) -> str:
    """Join parts such as a title and a body by a colon, and shorten them to `width`."""
    return shortened(": ".join(part for part in parts if part), width)
