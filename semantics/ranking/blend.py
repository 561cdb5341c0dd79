"""The signals, put on one scale and added up."""

from typing import NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.arrays import Floats, Ints, unit_rows
from senserank.semantics.model import Model
from senserank.semantics.ranking.evidence import engine, engine_factor
from senserank.semantics.ranking.exact import exactness
from senserank.semantics.ranking.passages import has_long_documents, passage
from senserank.semantics.ranking.signals import FIRST_PASS, SECOND_PASS, head, title
from senserank.semantics.ranking.weights import Weights, default_weights
from senserank.semantics.ranking.window import CORE, Window
from senserank.semantics.similarity.comparison import Scoring

_FIRST_NAMES = (*(signal.__name__ for signal in FIRST_PASS), "encoder", "engine")
SIGNAL_NAMES = (*_FIRST_NAMES, *(signal.__name__ for signal in SECOND_PASS), "passage")
PART_NAMES = (*SIGNAL_NAMES, "wording", "exact")

TITLE_QUERY_WORDS = 5  # a title can't answer a longer query, so its signals fade
TITLE_WORTH_POWER = 4
HEAD_QUERY_WORDS = 3  # a longer query seldom just names a thing

_TITLE, _HEAD = map(FIRST_PASS.index, (title, head))
_MIN_DEVIATION = 1e-4  # a signal that varies less holds only rounding errors


class Signals(NamedTuple):
    """Some signals of a window, as candidate × signal."""

    values: Floats  # each in its own unit
    points: Floats  # what each adds to the score at a weight of 1


def in_order(weights: Weights) -> Floats:
    """Return the weights as an array in the order of `SIGNAL_NAMES`. A missing one is 0."""
    return np.array([weights.get(name, 0.0) for name in SIGNAL_NAMES])


@njit(cache=True, nogil=True)
def scaled(values: Floats) -> Floats:
    """Express each column in standard deviations above its lowest value.

    A short window is filled up with zeros, which stand for the documents that matched nothing.
    Otherwise the slightest difference between two candidates would be blown up.
    """
    size, width = values.shape
    parts = np.empty((size, width))
    for column in range(width):
        lowest, total, squares = np.inf if size >= CORE else 0.0, 0.0, 0.0
        for row in range(size):
            lowest = min(lowest, values[row, column])
            total += values[row, column] if row < CORE else 0.0
        for row in range(CORE):
            squares += ((values[row, column] if row < size else 0.0) - total / CORE) ** 2
        deviation = max(np.sqrt(squares / CORE), _MIN_DEVIATION)
        for row in range(size):
            parts[row, column] = (values[row, column] - lowest) / deviation
    return parts


def _columns(*signals: Floats | Ints) -> Floats:
    """Put signals side by side, with less overhead than `np.column_stack`."""
    return np.array(signals, float).T.copy()


def first_signals(window: Window) -> Signals:
    """Compute the signals that read no other signal's score."""
    own = [signal(window) for signal in FIRST_PASS]
    if not any(map(np.count_nonzero, own[:_TITLE])):
        # The vector of a word that is like none in any hit is no guide.
        own = [np.zeros(window.size)] * len(own)
    values = _columns(*own, _encoder(window, own), engine(window))
    words = max(len(window.query.order), 1)
    # If no title has any of the query's words, the least unlike of them says little.
    worth = window.titles.closest**TITLE_WORTH_POWER
    factors = dict.fromkeys(("title", "gist", "focus"), worth * min(TITLE_QUERY_WORDS / words, 1))
    factors |= {"head": min(HEAD_QUERY_WORDS / words, 1) ** 2, "engine": engine_factor(window)}
    points = scaled(values)
    # Most heads match hardly at all, and their own spread would blow that up.
    points[:, _HEAD] = values[:, _HEAD] * points[:, _TITLE].max()
    return Signals(values, points * [factors.get(name, 1.0) for name in _FIRST_NAMES])


def _encoder(window: Window, own: list[Floats]) -> Floats:
    """Score by the cosine of the encoder's vectors.

    A candidate that has none yet gets the cosine that goes with its rank by our `own` signals, so
    that it neither gains nor loses.
    """
    if window.encoded_query is None:
        return np.zeros(window.size)
    cosines = (unit_rows(window.documents.encoded.astype(np.float32)) @ window.encoded_query).clip(
        0
    )
    has_vector = window.documents.encoded.any(axis=1)
    if has_vector.all():
        return cosines
    others = scaled(_columns(*own)).sum(axis=1)
    usual = np.interp(others, np.sort(others[has_vector]), np.sort(cosines[has_vector]))
    return np.where(has_vector, cosines, usual)


def all_signals(window: Window, first: Signals, weights: Weights) -> Signals:
    """Append to `first` the signals that read the scores that the others give under `weights`.

    A search leaves these at their defaults even on a tuned index, so that tuning is a linear
    problem.
    """
    if not np.count_nonzero(first.values[:, : len(FIRST_PASS)]):  # we make nothing of the query
        missing = (0, 0), (0, len(SIGNAL_NAMES) - len(_FIRST_NAMES))
        return Signals(np.pad(first.values, missing), np.pad(first.points, missing))
    by_name = in_order(weights)
    first_pass = scaled(first.points @ by_name[: len(_FIRST_NAMES), None])[:, 0]
    second = _columns(*(signal(window, first_pass) for signal in SECOND_PASS))
    points = _beside(first.points, scaled(second))
    shortfall = passage(window, points @ by_name[:-1])[:, None]
    return Signals(_beside(first.values, second, shortfall), _beside(points, shortfall))


def _beside(*tables: Floats) -> Floats:
    return np.concatenate(tables, axis=1)


def blend(window: Window, tuned: Weights) -> Scoring:
    """Score by all signals, with the index's tuned weights or else the defaults."""
    if not window.size:
        nothing = np.zeros((0, len(PART_NAMES)))
        return Scoring(PART_NAMES, nothing, nothing, lambda: window.comparison)
    defaults = default_weights(window.model)
    values, points = all_signals(window, first_signals(window), defaults)
    parts: Floats = points * in_order(weights_in_use(window.model, tuned))
    loss, exact = window.wording_loss, exactness(window)
    scores = parts.sum(axis=1)
    lost = 0 - loss * scores
    lead = exact_lead(scores + lost) if np.count_nonzero(exact) else 0
    values = _beside(values, _columns(loss, exact))
    parts = _beside(parts, _columns(lost, lead * exact))
    absent = _absent_signals(window)
    shown = [at for at, name in enumerate(PART_NAMES) if name not in absent]
    names = tuple(PART_NAMES[at] for at in shown)
    return Scoring(names, values.take(shown, 1), parts.take(shown, 1), lambda: window.comparison)


def exact_lead(scores: Floats) -> float:
    """Return what an exact match gains, which is more than the other signals can make up."""
    return float(np.ceil(np.ptp(scores))) + 1


def weights_in_use(model: Model, tuned: Weights) -> Weights:
    """Return an index's weights. One of our own signals that is newer than its tuning has 0."""
    own = (signal.__name__ for signal in (*FIRST_PASS, *SECOND_PASS))
    return {**default_weights(model), **dict.fromkeys(own if tuned else (), 0.0), **tuned}


def _absent_signals(window: Window) -> set[str]:
    """Name the signals that have nothing to go by in this window."""
    is_present = {
        "encoder": window.encoded_query is not None,
        "engine": window.engine_scores is not None,
        "passage": has_long_documents(window),
    }
    return {name for name, present in is_present.items() if not present}
