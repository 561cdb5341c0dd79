"""Putting spaces between the words of scripts that are written without them."""

import re

import regex

# ICU has a dictionary for each of these. A bound on a run keeps its work linear.
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}ーｰﾞﾟ\u3099\u309a]{1,1000}"
    r"|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{1,1000}"
)
_MAY_BE_UNSPACED = re.compile("[\u0e00-\u17ff\u2e80-\U0003ffff]")  # far quicker to search for
_INFLECTED = regex.compile(r"(?<=\p{Han})\p{Hiragana}+$")


def segmented(text: str) -> str:
    """Put spaces between the words of Japanese, Chinese, Thai, Lao, Khmer and Burmese."""
    if text.isascii() or not _MAY_BE_UNSPACED.search(text):
        return text
    return _UNSPACED.sub(_spaced, text)


def _spaced(run: regex.Match[str]) -> str:
    from icu4py.breakers import WordBreaker  # most corpora never need its dictionaries

    # A Japanese verb or adjective is its kanji, and the hiragana after them are its ending.
    words = (_INFLECTED.sub(r" \g<0>", word) for word in WordBreaker(run[0], "und"))
    return f" {' '.join(words)} "
