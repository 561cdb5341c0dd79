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
BLANK_LINE = "\n"  # the spelling of the token that stands for a blank line

# The classes of characters. One that stands `_ALONE` is a token by itself.
_UNKNOWN, _LETTER, _DIGIT, _COMBINING, _ALONE, _OTHER = range(6)
_PATTERNS = {
    _ALONE: regex.compile(rf"[\p{{Hiragana}}{regex.escape(SENTENCE_ENDS + PAUSES)}]"),
    _LETTER: regex.compile(r"\p{L}"),
    _DIGIT: regex.compile(r"\p{N}"),
    _COMBINING: regex.compile(r"[\p{M}\xad\u200c\u200d]"),
}
_NEWLINE, _APOSTROPHE, _CURLY_APOSTROPHE, _PERIOD, _COMMA, _UNDERSCORE = map(ord, "\n'’.,_")
_NUL = 0  # separates the texts of a batch
_HASH_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)  # odd, with well-mixed bits
_EMPTY = -1  # a free slot of the hash table

# The class of each code point, filled on first sight. Threads that race write the same values.
_classes = np.full(sys.maxunicode + 1, _UNKNOWN, np.uint8)

Codes = NDArray[np.uint32]  # a text's code points
Classes = NDArray[np.uint8]  # per code point


class ScannedText(NamedTuple):
    """The tokens of a batch of texts, punctuation included."""

    spellings: list[str]  # distinct
    spelling: Ints  # per token: an index into `spellings`
    text_offsets: Ints  # where each text's tokens start
    hyphenated: Ints  # the tokens that a hyphen joins to the next


def scan(texts: Sequence[str]) -> ScannedText:
    """Cut the texts into tokens, and number the distinct spellings."""
    joined = "\0".join([*texts, "\0"])  # the last ones let the loops look ahead
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    _classify_new_characters(codes)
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


def _classify_new_characters(codes: Codes) -> None:
    """Fill in `_classes` for the characters that no earlier text had."""
    for code in set(codes[_classes.take(codes) == _UNKNOWN].tolist()):
        matching = (kind for kind, pattern in _PATTERNS.items() if pattern.match(chr(code)))
        _classes[code] = next(matching, _OTHER)


@njit(cache=True, nogil=True)
def _find_tokens(codes: Codes, classes: Classes) -> tuple[Ints, Ints]:
    """Return the start and end of each word, punctuation mark and blank line."""
    starts, ends = np.empty(len(codes), np.int64), np.empty(len(codes), np.int64)
    found = at = 0
    line_is_blank = False
    while at < len(codes) - 1:
        code, kind, end = codes[at], classes[codes[at]], at + 1
        if _is_alphanumeric(kind):
            end = _word_end(codes, classes, end)
        is_token = _is_alphanumeric(kind) or kind == _ALONE
        if is_token or (code == _NEWLINE and line_is_blank):
            starts[found], ends[found] = at, end
            found += 1
        line_is_blank = code == _NEWLINE or (line_is_blank and not is_token and code != _NUL)
        at = end
    return starts[:found], ends[:found]


@njit(cache=True, nogil=True)
def _is_alphanumeric(kind: int) -> bool:
    return kind in (_LETTER, _DIGIT)


@njit(cache=True, nogil=True)
def _word_end(codes: Codes, classes: Classes, at: int) -> int:
    """Return where the word ends that has begun before `at`.

    Punctuation stays inside a word in "snake_case", "don't", "example.org" and "1,000.5".
    """
    while True:
        while _is_alphanumeric(classes[codes[at]]) or classes[codes[at]] == _COMBINING:
            at += 1
        mark, before, after = codes[at], classes[codes[at - 1]], classes[codes[at + 1]]
        if mark == _UNDERSCORE:
            joins = _is_alphanumeric(after) or codes[at + 1] == _UNDERSCORE
        elif before == after == _LETTER:
            joins = mark in (_APOSTROPHE, _CURLY_APOSTROPHE, _PERIOD)
        else:
            joins = before == after == _DIGIT and mark in (_PERIOD, _COMMA)
        if not joins:
            return at
        at += 1


@njit(cache=True, nogil=True)
def _number_spellings(codes: Codes, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Return the number of each token's spelling, and the first token with each spelling."""
    # A hash table with linear probing. Numba's dict would make profiling 3% slower.
    bits = int(np.log2(len(starts) + 1)) + 2  # so that at least half of the slots stay free
    slots = np.full(1 << bits, _EMPTY, np.int32)  # each holds the number of a spelling
    spelling, firsts = np.empty_like(starts), np.empty_like(starts)
    keys = np.empty(len(starts), np.uint64)
    known = 0
    for token in range(len(starts)):
        key = _hash(codes, starts[token], ends[token])
        slot = np.int64(key >> np.uint64(64 - bits))
        while slots[slot] != _EMPTY and keys[slots[slot]] != key:
            slot = (slot + 1) % len(slots)
        if slots[slot] == _EMPTY:
            slots[slot], keys[known], firsts[known] = known, key, token
            known += 1
        spelling[token] = slots[slot]
    return spelling, firsts[:known]


@njit(cache=True, nogil=True)
def _hash(codes: Codes, start: int, end: int) -> np.uint64:
    """Hash a run of characters to 64 bits."""
    key = np.uint64(1)
    for at in range(start, end):
        high_half = key >> np.uint64(32)  # multiplying carries bits only upwards
        key = (key ^ high_half ^ np.uint64(codes[at])) * _HASH_MULTIPLIER
    return key
