"""Words without the case and accents that they were written with."""

import unicodedata

_ACCENTS = range(0x300, 0x370)  # as combining characters
_INVISIBLE = map(ord, "\N{SOFT HYPHEN}\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}")
_FOLDING = {**dict.fromkeys([*_ACCENTS, *_INVISIBLE]), ord("’"): "'"}

_VOWEL_POINTS = (*range(0x591, 0x5C8), *range(0x64B, 0x660), 0x640, 0x670)  # Hebrew and Arabic
_ZEROS = (0x660, 0x6F0, 0x966, 0x9E6, 0xE50)  # Arabic, Persian, Devanagari, Bengali and Thai
# Letters that Unicode doesn't take apart, though people type them as these.
_PLAIN_LETTERS = {
    **dict.fromkeys(_VOWEL_POINTS),
    **str.maketrans("ıøłđ", "iold"),
    **{zero + digit: str(digit) for zero in _ZEROS for digit in range(10)},
    **str.maketrans("\u06cc\u0649\u06a9", "\u064a\u064a\u0643"),  # Persian and Arabic yeh and kaf
    **str.maketrans({"æ": "ae", "œ": "oe", "\N{FRACTION SLASH}": "/"}),
}


def fold(spelling: str) -> str:
    """Return a word without its case, accents and possessive ending."""
    if not spelling.isascii():
        spelling = unicodedata.normalize("NFKD", spelling).casefold().translate(_FOLDING)
    return spelling.lower().removesuffix("'s")


def fold_letters(spelling: str) -> str:
    """Do what `fold` does, and also drop the strokes of letters and the points for vowels."""
    folded = fold(spelling)
    return folded if folded.isascii() else folded.translate(_PLAIN_LETTERS)


def accents_of(spelling: str) -> str:
    """Return the accents of a word, without its letters."""
    return "".join(c for c in unicodedata.normalize("NFD", spelling) if ord(c) in _ACCENTS)
