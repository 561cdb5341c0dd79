"""The head of a title: the word that says what a thing is.

A "trimmer with battery" is no battery, and a "sofa cover" no sofa.
"""

import re

MAX_TITLE_CHARACTERS = 200

_AFTER_THE_NAME = re.compile(
    r"\s(?:with|without|w/|for|in|by|from|fits|compatible|includes?|[-\u2013\u2014])\s|[,(:|]",
    re.IGNORECASE,
)
_WORD = re.compile(r"(?<!\d-)\b[^\W\d_]{2,}\b")  # not the "pack" of "2-pack"
_COLOURS = {  # these often follow a product's name
    *("black", "white", "grey", "gray", "silver", "gold", "red", "blue", "green", "yellow"),
    *("pink", "purple", "brown", "beige"),
}


def head_of(title: str) -> str:
    """Return the last word of the first phrase of an English title. A sentence has none."""
    if len(title) > MAX_TITLE_CHARACTERS or title.rstrip().endswith((".", "?")):
        return ""
    words = _WORD.findall(_AFTER_THE_NAME.split(title, maxsplit=1)[0])
    return next((word for word in reversed(words) if word.lower() not in _COLOURS), "")
