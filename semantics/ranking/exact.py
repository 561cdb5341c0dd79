"""Known-item search: a query that names one document must not lose it to documents like it."""

import re

import numpy as np

from senserank.semantics.arrays import Flags, Ints
from senserank.semantics.profiles import title_keys
from senserank.semantics.ranking.titles import MIN_SAME
from senserank.semantics.ranking.window import Window

MAX_EXACT_MATCHES = 3  # a phrase that more candidates have names none of them
MAX_WORDING_LOSS = 0.25

_SYMBOL = re.compile(r"^\.|[+#]$")
_ANYWHERE, _IN_PROMINENT_FIELD = 1, 2  # the levels of `Window.exact_matches`
_TITLE_POINTS = 3  # more than both levels together


def exactness(window: Window) -> Ints:
    """Give each candidate points for matching the query exactly.

    It gets 3 if the query is its title, and 1 for each level of exact match that it reaches
    and few other candidates do. One that has the query's words in another meaning gets none.
    """
    points = np.zeros(window.size, np.int64)
    query = window.query
    for title_key in title_keys(query.wordings) if query.wordings else query.profile.title_keys:
        if title_key:
            points[window.documents.title_keys == title_key] = _TITLE_POINTS
    for level in (_ANYWHERE, _IN_PROMINENT_FIELD):
        reaches_level = window.exact_matches >= level
        if 0 < np.count_nonzero(reaches_level) <= MAX_EXACT_MATCHES:
            points[reaches_level & ~_are_accessories(window)] += 1
    if not np.count_nonzero(points):
        return points
    return points * ((window.wording_loss <= MAX_WORDING_LOSS) & _has_symbols(window))


def _has_symbols(window: Window) -> Flags:
    """Tell which candidates have the words, such as ".NET", whose symbols the engine drops."""
    columns = [column for column, word in enumerate(window.query.words) if _SYMBOL.search(word)]
    has_word = window.occurrences.counts[:, columns] > 0
    return np.count_nonzero(~has_word & has_word.any(axis=0), axis=1) == 0


def _are_accessories(window: Window) -> Flags:
    """Tell which titles have the query but name another thing, if some title names that thing."""
    has_all, is_named = window.titles.has_all, window.titles.head >= MIN_SAME
    return has_all & ~is_named & (has_all & is_named).any()
