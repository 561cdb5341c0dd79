"""Known-item search: a query that names one document must not lose it to documents like it."""

from senserank.semantics.arrays import Ints
from senserank.semantics.ranking.window import Window

FEW = 3
_TITLE = 3


def exactness(window: Window) -> Ints:
    """3 if the query is a candidate's title, plus how well it quotes the query if few do so."""
    key, exact_matches = window.query.profile.title_keys[0], window.exact_matches
    is_title = (window.documents.title_keys == key) & (key != 0)
    levels = sum(
        (exact_matches >= level) & ((exact_matches >= level).sum() <= FEW) for level in (1, 2)
    )
    return _TITLE * is_title + levels
