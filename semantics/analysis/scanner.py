"""Cutting characters into words and punctuation, in one compiled pass.

Words end where the engine's standard tokenizer ends them, so it finds them. Unless the scan is
plain, they also keep the symbols that tell them from other words: C++, C#, .NET and 1/2.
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
_HIRAGANA = regex.compile(r"\p{Hiragana}")  # the standard tokenizer has each stand alone
_PATTERNS = {
    _ALONE: regex.compile(f"[{regex.escape(SENTENCE_ENDS + PAUSES)}]"),
    _LETTER: regex.compile(r"\p{L}"),
    _DIGIT: regex.compile(r"\p{N}"),
    _COMBINING: regex.compile(r"[\p{M}\xad\u200c\u200d]"),
}
_NEWLINE, _APOSTROPHE, _CURLY_APOSTROPHE, _PERIOD, _COMMA, _UNDERSCORE = map(ord, "\n'’.,_")
_PLUS, _HASH, _SLASH, _SPACE, _BRACKET, _QUOTE, _HYPHEN = map(ord, '+#/ ("-')
_MAX_FRACTION_DIGITS = 2  # on each side
_NUL = 0  # separates the texts of a batch
_HASH_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)  # odd, with well-mixed bits
_EMPTY = -1  # a free slot of the hash table

# The class of each code point, filled on first sight. Threads that race write the same values.
_classes = np.full(sys.maxunicode + 1, _UNKNOWN, np.uint8)
_plain_classes = _classes.copy()

Codes = NDArray[np.uint32]  # a text's code points
Classes = NDArray[np.uint8]  # per code point


class ScannedText(NamedTuple):
    """The tokens of a batch of texts, punctuation included."""

    spellings: list[str]  # distinct
    spelling: Ints  # per token: an index into `spellings`
    text_offsets: Ints  # where each text's tokens start
    hyphenated: Ints  # the tokens that a hyphen joins to the next


def scan(texts: Sequence[str], *, is_plain: bool) -> ScannedText:
    """Cut the texts into tokens, and number the distinct spellings."""
    joined = "\0".join([*texts, "\0"])  # the last ones let the loops look ahead
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    classes = _classified(codes, is_plain)
    starts, ends = _find_tokens(codes, classes, is_plain)
    spelling, firsts = _number_spellings(codes, starts, ends)
    bounds = zip(starts[firsts].tolist(), ends[firsts].tolist(), strict=True)
    text_starts = offsets_of([len(text) + 1 for text in texts])
    return ScannedText(
        [joined[start:end] for start, end in bounds],
        spelling,
        starts.searchsorted(text_starts),
        _hyphenated(codes, starts, ends),
    )


@njit(cache=True, nogil=True)
def _hyphenated(codes: Codes, starts: Ints, ends: Ints) -> Ints:
    """Return the tokens that a hyphen joins to the next."""
    found, size = np.empty(len(starts), np.int64), 0
    for token in range(len(starts) - 1):
        if codes[ends[token]] == _HYPHEN and starts[token + 1] == ends[token] + 1:
            found[size], size = token, size + 1
    return found[:size]


def _classified(codes: Codes, is_plain: bool) -> Classes:
    """Return the classes, filled in for the characters that no earlier text had."""
    classes = _plain_classes if is_plain else _classes
    for code in set(codes[classes.take(codes) == _UNKNOWN].tolist()):
        matching = (kind for kind, pattern in _PATTERNS.items() if pattern.match(chr(code)))
        is_alone = is_plain and _HIRAGANA.match(chr(code))
        classes[code] = _ALONE if is_alone else next(matching, _OTHER)
    return classes


@njit(cache=True, nogil=True)
def _find_tokens(codes: Codes, classes: Classes, is_plain: bool) -> tuple[Ints, Ints]:
    """Return the start and end of each word, punctuation mark and blank line."""
    starts, ends = np.empty(len(codes), np.int64), np.empty(len(codes), np.int64)
    found = at = 0
    line_is_blank = False
    while at < len(codes) - 1:
        code, kind, end = codes[at], classes[codes[at]], at + 1
        if code == _PERIOD and not is_plain and _begins_name(codes, classes, at):
            kind = _LETTER
        if _is_alphanumeric(kind):
            end = _word_end(codes, classes, end)
            if not is_plain and codes[end] in (_PLUS, _HASH):
                end = _symbol_end(codes, classes, end)
            elif not is_plain and codes[end] == _SLASH:
                end = _fraction_end(codes, classes, at, end)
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
def _begins_name(codes: Codes, classes: Classes, at: int) -> bool:
    """Whether the full stop at `at` begins a word, as in ".NET"."""
    is_apart = codes[at - 1] in (_SPACE, _NUL, _NEWLINE, _BRACKET, _QUOTE, _SLASH)
    return is_apart and classes[codes[at + 1]] == _LETTER


@njit(cache=True, nogil=True)
def _symbol_end(codes: Codes, classes: Classes, at: int) -> int:
    """Return where a word ends that "+", "++" or "#" follows at `at`. In "a+b" it ends before."""
    if classes[codes[at - 1]] == _DIGIT:
        return at
    if codes[at] == codes[at + 1] == _PLUS:
        return at if classes[codes[at + 2]] == _LETTER else at + 2
    return at if _is_alphanumeric(classes[codes[at + 1]]) else at + 1


@njit(cache=True, nogil=True)
def _fraction_end(codes: Codes, classes: Classes, start: int, slash: int) -> int:
    """Return where the word from `start` ends, which is at the `slash` unless it is a fraction."""
    end = slash + 1
    while classes[codes[end]] == _DIGIT:
        end += 1
    is_date = _SLASH in (codes[start - 1], codes[end])
    if is_date or end == slash + 1 or max(slash - start, end - slash - 1) > _MAX_FRACTION_DIGITS:
        return slash
    is_number = classes[codes[start]] == classes[codes[slash - 1]] == _DIGIT
    goes_on = codes[end] in (_PERIOD, _COMMA) and classes[codes[end + 1]] == _DIGIT
    return end if is_number and not goes_on else slash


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
