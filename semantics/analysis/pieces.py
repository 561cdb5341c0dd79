"""Tokens that hold several words: img_cache_ttl, Node.js, Notepad++ and Korean phrases."""

import unicodedata

import regex

MAX_PIECES = 16  # a token with more is a hash or a blob

_JOINERS = regex.compile(r"_+|(?<!\d)\.|\.(?!\d)|[+#]+$")
_INITIALS = regex.compile(r"\p{L}(?:\.\p{L})+")
_LETTER_WITH_SYMBOL = regex.compile(r"\p{L}[+#]+")
_HANGUL_OR_NOT = regex.compile(r"(\p{Hangul}+)|[^\p{Hangul}_.]+")
_HANGUL = regex.compile(r"\p{Hangul}")
_FIRST_HANGUL = "\u1100"


def is_initials(spelling: str) -> bool:
    """Tell whether a token is letters with full stops between them, as "U.S" is."""
    return _INITIALS.fullmatch(spelling) is not None


def pieces_of(spelling: str) -> list[str] | None:
    """Return the tokens to read in the place of one, or None if it is one word.

    A name comes after its pieces, so that a text with the whole name matches best.
    """
    if not spelling.isascii() and max(spelling) >= _FIRST_HANGUL and _HANGUL.search(spelling):
        return _syllable_pairs(spelling)
    if spelling.isalnum() or spelling.replace(".", "").isdigit():
        return None
    if is_initials(spelling) or _LETTER_WITH_SYMBOL.fullmatch(spelling):
        return None
    pieces = [piece for piece in _JOINERS.split(spelling) if piece]
    return [*pieces, spelling] if 0 < len(pieces) <= MAX_PIECES and pieces != [spelling] else None


def _syllable_pairs(spelling: str) -> list[str]:
    """Cut Korean into its first syllable and all pairs, since nouns and their particles join."""
    pieces = []
    for run in _HANGUL_OR_NOT.finditer(unicodedata.normalize("NFC", spelling)):
        if word := run[1]:
            pieces += [word[0], *(word[at : at + 2] for at in range(len(word) - 1))]
        else:
            pieces.append(run[0])
    return pieces
