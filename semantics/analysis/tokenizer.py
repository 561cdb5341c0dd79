"""Texts → sentences and words."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from senserank.semantics.analysis import chinese
from senserank.semantics.analysis.scanner import BLANK_LINE, PAUSES, SENTENCE_ENDS, scan
from senserank.semantics.arrays import Flags, Ints, rows_of

PARAGRAPH = "\n\n"  # between the fields of a text
STOP_WORDS = frozenset(
    """
    a an the this that these those such each every either neither both all any some other another
    i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself
    she her hers herself it its itself they them their theirs themselves
    what which who whom whose when where why how whether
    am is are was were be been being have has had having do does did doing
    can cannot could may might must shall should will would
    i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he'd he'll she'd she'll
    it'll they're they've they'd they'll isn't aren't wasn't weren't hasn't haven't hadn't don't
    doesn't didn't can't couldn't won't wouldn't shouldn't mustn't
    and but or nor so if then than because as although though while whereas however thus therefore
    about above after against among at before below between by during for from in into of off on
    onto out over through to under until up upon via with within without
    no not only also very too just more most here there e.g i.e etc
    """.split()  # noqa: SIM905
    + chinese.STOP_WORDS
)
_ABBREVIATIONS = frozenset(
    "al approx ca cf dr e.g eq fig i.e jr mr mrs ms prof sr st u.k u.s vol vs".split()  # noqa: SIM905
)

_SENTENCE_ENDS = frozenset([*SENTENCE_ENDS, BLANK_LINE])
_MARKS = _SENTENCE_ENDS | frozenset(PAUSES)
_DIGIT = re.compile(r"\d")
_ACCENTS = range(0x300, 0x370)  # as combining characters
_INVISIBLE = map(ord, "\N{SOFT HYPHEN}\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}")
_FOLDING = {**dict.fromkeys([*_ACCENTS, *_INVISIBLE]), ord("’"): "'"}


@dataclass(frozen=True)
class Tokens:
    """The tokens of a batch of texts, without punctuation. Each distinct spelling is kept once."""

    spellings: list[str]
    folded: list[str]  # per spelling
    has_digit: Flags  # per spelling
    spelling: Ints  # per token, like all that follow
    is_stop: Flags
    text: Ints
    sentence: Ints  # numbered across the batch
    after_break: Flags  # punctuation or the start of a text comes before it


def fold(spelling: str) -> str:
    """Return a word without its case, accents and possessive ending."""
    if not spelling.isascii():
        spelling = unicodedata.normalize("NFKD", spelling).casefold().translate(_FOLDING)
    return spelling.lower().removesuffix("'s")


def tokenize(texts: Sequence[str]) -> Tokens:
    """Cut the texts into tokens, and mark their stop words and sentences."""
    spellings, spelling, text_offsets, hyphenated = scan(
        [chinese.segmented(text) for text in texts]
    )
    text = rows_of(text_offsets)
    folded = [fold(item) for item in spellings]
    has_digit = np.array(
        [not item.isalpha() and bool(_DIGIT.search(item)) for item in folded], bool
    )

    is_mark = _are_in(spellings, _MARKS)[spelling]
    starts_text = text != _previous(text, -1)
    after_abbreviation = _previous(_are_in(folded, _ABBREVIATIONS)[spelling], False)
    ends_abbreviation = _are_in(spellings, frozenset("."))[spelling] & after_abbreviation
    ends_sentence = _are_in(spellings, _SENTENCE_ENDS)[spelling] & ~ends_abbreviation
    sentence = (starts_text | ends_sentence).cumsum()
    after_break = starts_text | _previous(is_mark & ~ends_abbreviation, False)

    is_stop = _are_in(folded, STOP_WORDS)[spelling]
    # In "A-100" and "20-IT" the letters tell one code from another.
    before_hyphen, after_hyphen = hyphenated, hyphenated + 1
    is_stop[before_hyphen[has_digit[spelling[after_hyphen]]]] = False
    is_stop[after_hyphen[has_digit[spelling[before_hyphen]]]] = False

    kept = np.flatnonzero(~is_mark)
    return Tokens(
        spellings=spellings,
        folded=folded,
        has_digit=has_digit,
        spelling=spelling[kept],
        is_stop=is_stop[kept],
        text=text[kept],
        sentence=sentence[kept],
        after_break=after_break[kept],
    )


def _are_in(strings: list[str], members: frozenset[str]) -> Flags:
    return np.fromiter(map(members.__contains__, strings), np.bool_, len(strings))


def _previous(values: NDArray[Any], first: int) -> NDArray[Any]:
    """Return the value before each value, with `first` for the one that has none."""
    shifted = np.empty_like(values)
    shifted[:1] = first
    shifted[1:] = values[:-1]
    return shifted
