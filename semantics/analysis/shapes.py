"""The kinds of character that each spelling has, so that few need a closer look in Python."""

import sys
import unicodedata

import numpy as np
from numba import njit
from numpy.typing import NDArray

from senserank.semantics.arrays import Flags

LOWER, UPPER, DIGIT, SYMBOL, NOT_ASCII, FIRST_UPPER, SEVERAL = (1 << bit for bit in range(7))
_KNOWN = 1 << 7

Shapes = NDArray[np.uint8]

# Of each code point, filled on first sight. Threads that race write the same values.
_shapes = np.zeros(sys.maxunicode + 1, np.uint8)


def shapes_of(spellings: list[str]) -> Shapes:
    """Return the bits that describe each spelling, which must have no NUL."""
    codes = np.frombuffer("\0".join([*spellings, ""]).encode("utf-32-le"), np.uint32)
    for code in set(codes[_shapes.take(codes) == 0].tolist()):
        _shapes[code] = _shape_of(chr(code))
    return _combined(codes, _shapes, len(spellings))


def have(shapes: Shapes, bits: int) -> Flags:
    """Tell for each shape whether it has any of the bits."""
    return (shapes & bits) != 0


def positions_with(shapes: Shapes, bits: int) -> list[int]:
    """List the positions of the shapes that have any of the bits."""
    return (shapes & bits).nonzero()[0].tolist()


def are_in_capitals(shapes: Shapes) -> Flags:
    """Mark the shapes with capitals, no other letters, and more than one character."""
    return shapes & (UPPER | LOWER | SEVERAL) == UPPER | SEVERAL


def _shape_of(character: str) -> int:
    tests = {
        LOWER: character.islower(),
        UPPER: character.isupper(),
        DIGIT: any(map(str.isdecimal, unicodedata.normalize("NFKD", character))),  # also ½ and ²
        SYMBOL: not character.isalnum(),
        NOT_ASCII: not character.isascii(),
    }
    return _KNOWN + sum(bit for bit, holds in tests.items() if holds)


@njit(cache=True, nogil=True)
def _combined(codes: NDArray[np.uint32], of_code: Shapes, count: int) -> Shapes:
    shapes, row = np.zeros(count, np.uint8), 0
    for code in codes:
        if not code:
            row += 1
        elif shapes[row]:
            shapes[row] |= of_code[code] | SEVERAL
        else:
            shapes[row] = of_code[code] | (FIRST_UPPER if of_code[code] & UPPER else 0)
    return shapes
