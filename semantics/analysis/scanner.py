"""Cutting characters into words and punctuation, in one compiled pass.

Chinese aside, words end where the engine's standard tokenizer ends them, so it finds them.
"""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex
from numba import njit
from numpy.typing import NDArray

from senserank.semantics.arrays import Ints, offsets_of

SENTENCE_ENDS = ".!?。！？"
PAUSES = ',;:()[]"“”—，、；：（）《》'
BLANK_LINE = "\n"  # its spelling

_UNKNOWN, _LETTER, _DIGIT, _COMBINING, _ALONE, _OTHER = range(6)
_PATTERNS = {
    _ALONE: regex.compile(rf"[\p{{Hiragana}}{regex.escape(SENTENCE_ENDS + PAUSES)}]"),
    _LETTER: regex.compile(r"\p{L}"),
    _DIGIT: regex.compile(r"\p{N}"),
    _COMBINING: regex.compile(r"[\p{M}\xad\u200c\u200d]"),
}
_NEWLINE, _APOSTROPHE, _CURLY_APOSTROPHE, _PERIOD, _COMMA, _UNDERSCORE = map(ord, "\n'’.,_")
_NUL = 0  # parts the texts of a batch
_SCRAMBLER = 0xD6E8FEB86659FD93

# Filled as characters are met. Threads that race write the same values.
_classes = np.zeros(sys.maxunicode + 1, np.uint8)

Codes = NDArray[np.uint32]


class ScannedText(NamedTuple):
    spellings: list[str]  # distinct
    spelling: Ints  # per token
    text_offsets: Ints
    hyphenated: Ints  # the tokens that a hyphen joins to the next


def scan(texts: Sequence[str]) -> ScannedText:
    joined = "\0".join([*texts, "\0"])  # the last ones let the loops look ahead
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    classes = _classes.take(codes)
    for code in [] if classes.all() else np.unique(codes[classes == _UNKNOWN]).tolist():
        kinds = (kind for kind, pattern in _PATTERNS.items() if pattern.match(chr(code)))
        _classes[code] = next(kinds, _OTHER)
    starts, ends = _find_tokens(codes, _classes)
    spelling, firsts = _number_spellings(codes, starts, ends)
    bounds = zip(starts[firsts].tolist(), ends[firsts].tolist(), strict=True)
    text_starts = offsets_of([len(text) + 1 for text in texts])
    return ScannedText(
        [joined[start:end] for start, end in bounds],
        spelling,
        starts.searchsorted(text_starts),
        np.flatnonzero((codes[ends[:-1]] == ord("-")) & (starts[1:] == ends[:-1] + 1)),
    )


@njit(cache=True, nogil=True)
def _find_tokens(codes: Codes, classes: NDArray[np.uint8]) -> tuple[Ints, Ints]:
    starts, ends = np.empty(len(codes), np.int64), np.empty(len(codes), np.int64)
    found = at = 0
    line_is_blank = False
    while at < len(codes) - 1:
        code, kind, end = codes[at], classes[codes[at]], at + 1
        if kind <= _DIGIT:
            while True:
                while classes[codes[end]] <= _COMBINING:
                    end += 1
                joiner, before, after = codes[end], classes[codes[end - 1]], classes[codes[end + 1]]
                if joiner == _UNDERSCORE:
                    joins = after <= _DIGIT or codes[end + 1] == _UNDERSCORE
                elif before == after == _LETTER:
                    joins = joiner in (_APOSTROPHE, _CURLY_APOSTROPHE, _PERIOD)
                else:
                    joins = before == after == _DIGIT and joiner in (_PERIOD, _COMMA)
                if not joins:
                    break
                end += 1
        is_token = kind <= _DIGIT or kind == _ALONE
        if is_token or (code == _NEWLINE and line_is_blank):
            starts[found], ends[found] = at, end
            found += 1
        line_is_blank = code == _NEWLINE or (line_is_blank and not is_token and code != _NUL)
        at = end
    return starts[:found], ends[:found]


@njit(cache=True, nogil=True)
def _number_spellings(codes: Codes, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """A number for each token, equal for equal spellings, and the first token of each number."""
    bits = int(np.log2(len(starts) + 1)) + 2
    slots = np.full(1 << bits, -1, np.int32)  # an open-addressing table of numbers
    spelling, firsts = np.empty_like(starts), np.empty_like(starts)
    keys = np.empty(len(starts), np.uint64)
    known = 0
    for token in range(len(starts)):
        key = np.uint64(1)
        for at in range(starts[token], ends[token]):
            key = (key ^ key >> np.uint64(32) ^ np.uint64(codes[at])) * np.uint64(_SCRAMBLER)
        slot = np.int64(key >> np.uint64(64 - bits))
        while slots[slot] >= 0 and keys[slots[slot]] != key:
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            slots[slot], keys[known], firsts[known] = known, key, token
            known += 1
        spelling[token] = slots[slot]
    return spelling, firsts[:known]
