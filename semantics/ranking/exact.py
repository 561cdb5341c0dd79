"""Known-item search: a query that names one document must not lose it to documents like it."""

import numpy as np

from senserank.semantics.arrays import Flags, Ints
from senserank.semantics.ranking.window import Window

FEW = 3


def exactness(window: Window) -> Ints:
    """2 if the query is a candidate's title, plus 1 if it is a name or code that few have."""
    key = window.query.profile.title_keys[0]
    is_title = (window.documents.title_keys == key) & (key != 0)
    if not window.query.may_be_name:
        return 2 * is_title
    has_name = _has_phrase(window)
    return 2 * is_title + (has_name & (has_name.sum() <= FEW))


def _has_phrase(window: Window) -> Flags:
    """All the query's words in a row, stop words aside."""
    phrase, found = window.query.order, window.occurrences
    has_words: Flags = np.logical_and(window.counts.all(axis=1), len(phrase) > 0)
    if len(phrase) < 2 or not has_words.any():
        return has_words
    # A gap between documents, so that no phrase runs from one into the next.
    places = found.rows << 32 | found.places
    starts = np.flatnonzero(found.columns[: max(len(places) - len(phrase) + 1, 0)] == phrase[0])
    starts = starts[places[starts + len(phrase) - 1] - places[starts] == len(phrase) - 1]
    for step, column in enumerate(phrase.tolist()):
        starts = starts[found.columns[starts + step] == column]
    quotes = np.bincount(found.rows[starts], minlength=window.size) > 0
    if quotes.any():
        return quotes
    # Past the words whose order a profile keeps, having them all has to do.
    return has_words & (window.documents.lengths > np.diff(window.documents.order_offsets))
