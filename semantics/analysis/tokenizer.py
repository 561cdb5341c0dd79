"""Texts → sentences and words."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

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
from senserank.semantics.analysis.shapes import DIGIT, NOT_ASCII, SYMBOL, Shapes, have, shapes_of
from senserank.semantics.arrays import Flags, Ints, offsets_of, previous, rows_of, select_rows

__all__ = ["PARAGRAPH", "Tokens", "are_in", "fold", "tokenize"]

_SENTENCE_ENDS = frozenset([*SENTENCE_ENDS, BLANK_LINE])
_MARKS = _SENTENCE_ENDS | frozenset(PAUSES)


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
        found[list(self.listed)] = [values.get(word, 0) for word in self.listed.values()]
        return found[self.spelling]


def tokenize(texts: Sequence[str], language: Language = PLAIN_ENGLISH) -> Tokens:
    """Cut the texts into tokens, and mark their stop words and sentences."""
    scanned = scan([_prepared(text, language) for text in texts], is_plain=language.is_plain)
    shapes = shapes_of(scanned.spellings)
    if not language.is_plain:
        scanned = _with_pieces(scanned, shapes)
        if len(scanned.spellings) > len(shapes):
            shapes = np.append(shapes, shapes_of(scanned.spellings[len(shapes) :]))
    spellings, spelling, text_offsets, hyphenated = scanned
    text = rows_of(text_offsets)
    folded = list(map(str.lower, spellings))
    for at in np.flatnonzero(have(shapes, SYMBOL | NOT_ASCII)).tolist():
        folded[at] = fold(spellings[at]) if language.is_plain else fold_letters(spellings[at])

    is_mark = are_in(spellings, _MARKS)[spelling]
    starts_text = text != previous(text, -1)
    after_abbreviation = previous(are_in(folded, english.ABBREVIATIONS)[spelling], False)
    ends_abbreviation = _is(".", spellings, spelling) & after_abbreviation
    ends_sentence = are_in(spellings, _SENTENCE_ENDS)[spelling] & ~ends_abbreviation
    sentence = (starts_text | ends_sentence).cumsum()
    paragraph = (starts_text | _is(BLANK_LINE, spellings, spelling)).cumsum()
    after_break = starts_text | previous(is_mark & ~ends_abbreviation, False)
    after_hyphen = np.zeros(len(spelling), np.bool_)
    after_hyphen[hyphenated + 1] = True

    is_stop = are_in(folded, language.stop_words)[spelling]
    digits = have(shapes, DIGIT)
    # In "A-100" and "20-IT" the letters tell one code from another.
    is_stop[hyphenated[digits[spelling[hyphenated + 1]]]] = False
    is_stop[hyphenated[digits[spelling[hyphenated]]] + 1] = False

    kept = np.flatnonzero(~is_mark)
    return Tokens(
        spellings=spellings,
        folded=folded,
        shapes=shapes,
        spelling=spelling[kept],
        is_stop=is_stop[kept],
        text=text[kept],
        sentence=sentence[kept],
        paragraph=paragraph[kept],
        after_break=after_break[kept],
        after_hyphen=after_hyphen[kept],
        listed={at: folded[at] for at in np.flatnonzero(are_in(folded, LISTED_WORDS)).tolist()},
    )


def are_in(strings: list[str], members: Collection[str]) -> Flags:
    """Tell for each string whether it is one of the members."""
    return np.fromiter(map(members.__contains__, strings), np.bool_, len(strings))


def _is(mark: str, spellings: list[str], spelling: Ints) -> Flags:
    """Tell for each token whether it is this punctuation mark."""
    return spelling == (spellings.index(mark) if mark in spellings else -1)


def _prepared(text: str, language: Language) -> str:
    """Return a text without its markup, and with spaces between all of its words."""
    if language.is_plain:
        return chinese.segmented(text)
    shown = without_markup(text)
    return chinese.segmented(shown) if language is CHINESE else segmentation.segmented(shown)


def _with_pieces(scanned: ScannedText, shapes: Shapes) -> ScannedText:
    """Replace each token that holds several words by its pieces."""
    spellings = scanned.spellings
    others = np.flatnonzero(have(shapes, SYMBOL | NOT_ASCII)).tolist()
    cut = {number: pieces for number in others if (pieces := pieces_of(spellings[number]))}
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
