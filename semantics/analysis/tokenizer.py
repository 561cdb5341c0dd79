"""Texts → sentences and words."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import repeat

import numpy as np
from numba import njit

from senserank.semantics.analysis import chinese, english, segmentation
from senserank.semantics.analysis.folding import fold, fold_letters
from senserank.semantics.analysis.languages import CHINESE, LISTED_WORDS, PLAIN_ENGLISH, Language
from senserank.semantics.analysis.markup import PARAGRAPH, without_markup
from senserank.semantics.analysis.pieces import pieces_of
from senserank.semantics.analysis.scanner import (
    BLANK_LINE,
    PAUSES,
    SENTENCE_ENDS,
    ScannedText,
    scan,
)
from senserank.semantics.analysis.shapes import (
    DIGIT,
    NOT_ASCII,
    SYMBOL,
    Shapes,
    positions_with,
    shapes_of,
)
from senserank.semantics.arrays import Flags, Ints, offsets_of, select_rows

__all__ = ["PARAGRAPH", "Tokens", "are_in", "fold", "tokenize"]

# The bits of a spelling's role.
_MARK, _BREAKS, _ENDS_SENTENCE, _ENDS_PARAGRAPH, _FULL_STOP, _STOP_WORD, _ABBREVIATION = (
    1 << bit for bit in range(7)
)
_ROLES_OF_MARKS = {
    **dict.fromkeys(PAUSES, _MARK | _BREAKS),
    **dict.fromkeys(SENTENCE_ENDS, _MARK | _BREAKS | _ENDS_SENTENCE),
    ".": _MARK | _BREAKS | _ENDS_SENTENCE | _FULL_STOP,
    BLANK_LINE: _MARK | _BREAKS | _ENDS_SENTENCE | _ENDS_PARAGRAPH,
}


@dataclass(frozen=True)
class Tokens:
    """The tokens of a batch of texts, without punctuation. Each distinct spelling is kept once."""

    spellings: list[str]
    folded: list[str]  # per spelling
    shapes: Shapes  # per spelling
    spelling: Ints  # per token, like all that follow
    is_stop: Flags
    text: Ints
    sentence: Ints  # numbered across the batch
    paragraph: Ints  # likewise; each value of a field is one or more
    after_break: Flags  # punctuation or the start of a text comes before it
    after_hyphen: Flags
    listed: dict[int, str]  # those of `folded` that are `LISTED_WORDS`, by their positions

    def values_in(self, values: Mapping[str, int]) -> Ints:
        """Return each token's value in a table of `LISTED_WORDS`, or 0."""
        found = np.zeros(len(self.folded), np.int32)
        for at, word in self.listed.items():
            found[at] = values.get(word, 0)
        return found[self.spelling]


def tokenize(texts: Sequence[str], language: Language = PLAIN_ENGLISH, parts: int = 1) -> Tokens:
    """Cut the texts into tokens, and mark their stop words and sentences.

    Each document is so many `parts` among the texts, and is read as if it were alone.
    """
    scanned = scan([_prepared(text, language) for text in texts], is_plain=language.is_plain)
    shapes = shapes_of(scanned.spellings)
    unusual = positions_with(shapes, SYMBOL | NOT_ASCII)
    if unusual and not language.is_plain:
        scanned = _with_pieces(scanned, unusual)
        if len(scanned.spellings) > len(shapes):
            shapes = np.append(shapes, shapes_of(scanned.spellings[len(shapes) :]))
            unusual = positions_with(shapes, SYMBOL | NOT_ASCII)
    spellings = scanned.spellings
    folded = list(map(str.lower, spellings))
    for at in unusual:
        folded[at] = fold(spellings[at]) if language.is_plain else fold_letters(spellings[at])
    roles = _values(spellings, _ROLES_OF_MARKS) | _values(folded, _roles_of_words(language))
    listed = {at: word for at, word in enumerate(folded) if word in LISTED_WORDS}
    arrays = _tokens(
        scanned.spelling, scanned.text_offsets, scanned.hyphenated, roles, shapes, parts
    )
    return Tokens(spellings, folded, shapes, *arrays, listed)


@njit(cache=True, nogil=True)
def _tokens(
    spelling: Ints, text_offsets: Ints, hyphenated: Ints, roles: Ints, shapes: Shapes, parts: int
) -> tuple[Ints, Flags, Ints, Ints, Ints, Flags, Flags]:
    """Drop the punctuation, and return the fields of `Tokens` that are per token."""
    follows_hyphen, is_in_code = np.zeros((2, len(spelling)), np.bool_)
    for at in hyphenated:
        follows_hyphen[at + 1] = True
        # In "A-100" and "20-IT" the letters tell one code from another.
        is_in_code[at] |= shapes[spelling[at + 1]] & DIGIT != 0
        is_in_code[at + 1] |= shapes[spelling[at]] & DIGIT != 0

    kept, texts, sentences, paragraphs = np.empty((4, len(spelling)), np.int64)
    is_stop, after_break, after_hyphen = np.empty((3, len(spelling)), np.bool_)
    size = sentence = paragraph = role_before = 0
    for text in range(len(text_offsets) - 1):
        if text % parts == 0:  # one document's last "St" is no abbreviation by the next one's "."
            role_before = 0
        for at in range(text_offsets[text], text_offsets[text + 1]):
            role, is_first = roles[spelling[at]], at == text_offsets[text]
            if role & _FULL_STOP and role_before & _ABBREVIATION:
                role = _MARK
            sentence += is_first or role & _ENDS_SENTENCE != 0
            paragraph += is_first or role & _ENDS_PARAGRAPH != 0
            if not role & _MARK:
                kept[size], texts[size] = spelling[at], text
                sentences[size], paragraphs[size] = sentence, paragraph
                is_stop[size] = role & _STOP_WORD != 0 and not is_in_code[at]
                after_break[size] = is_first or role_before & _BREAKS != 0
                after_hyphen[size], size = follows_hyphen[at], size + 1
            role_before = role
    places = texts[:size], sentences[:size], paragraphs[:size]
    return kept[:size], is_stop[:size], *places, after_break[:size], after_hyphen[:size]


@cache
def _roles_of_words(language: Language) -> dict[str, int]:
    """Return the role of each folded word that has one."""
    roles = dict.fromkeys(language.stop_words, _STOP_WORD)
    return roles | {word: roles.get(word, 0) | _ABBREVIATION for word in english.ABBREVIATIONS}


def _values(strings: list[str], table: Mapping[str, int]) -> Ints:
    """Return each string's value in a table, or 0."""
    return np.fromiter(map(table.get, strings, repeat(0)), np.int64, len(strings))


def are_in(strings: list[str], members: Collection[str]) -> Flags:
    """Tell for each string whether it is one of the members."""
    return np.fromiter(map(members.__contains__, strings), np.bool_, len(strings))


def _prepared(text: str, language: Language) -> str:
    """Return a text without its markup, and with spaces between all of its words."""
    if language.is_plain:
        return chinese.segmented(text)
    shown = without_markup(text)
    return chinese.segmented(shown) if language is CHINESE else segmentation.segmented(shown)


def _with_pieces(scanned: ScannedText, unusual: list[int]) -> ScannedText:
    """Replace each token that holds several words by its pieces. Only `unusual` spellings can."""
    spellings = scanned.spellings
    cut = {number: pieces for number in unusual if (pieces := pieces_of(spellings[number]))}
    if not cut:
        return scanned
    # A ragged table has the spellings that stand for each spelling.
    numbers = {spelling: number for number, spelling in enumerate(spellings)}
    sizes = np.ones(len(numbers), np.int64)
    sizes[list(cut)] = list(map(len, cut.values()))
    table, offsets = np.arange(len(numbers)).repeat(sizes), offsets_of(sizes)
    table[select_rows(offsets, np.array(list(cut)))[0]] = [
        numbers.setdefault(piece, len(numbers)) for pieces in cut.values() for piece in pieces
    ]
    cells, starts = select_rows(offsets, scanned.spelling)
    return ScannedText(
        list(numbers),
        table[cells],
        starts[scanned.text_offsets],
        starts[scanned.hyphenated + 1] - 1,
    )
