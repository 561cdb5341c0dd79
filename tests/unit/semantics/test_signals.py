"""The blend's signals, against worked examples and versions written as loops."""

from collections import Counter
from itertools import pairwise
from math import exp, hypot, log1p

import numpy as np
import pytest
from corpora import random_texts
from helpers import cells_of, query_of, window_of

from senserank.semantics.analysis.analyzer import analyze
from senserank.semantics.counts import Counts
from senserank.semantics.profiles import Text
from senserank.semantics.ranking import neighbours, signals, term_weights, window
from senserank.semantics.ranking.blend import SIGNAL_NAMES, blend, scaled
from senserank.semantics.ranking.query_side import K1, B, saturated
from senserank.semantics.ranking.weights import DEFAULT_WEIGHTS, WEIGHTS_OUTSIDE_ENGLISH
from senserank.semantics.training import burstiness

QUERIES = [
    "water",
    "engine brakes engine of a quuxify truck",
    "The bank of the stream. Bake bread with butter, money and interest in a hospital oven.",
]
TEXTS = [Text("", ""), *random_texts(11, window.CORE + 15, max_words=60)]


@pytest.fixture(params=QUERIES)
def wide(request, model):
    return window_of(request.param, TEXTS, model)


def analysis_of(text, model):
    return analyze(text, model.wordnet.lexicon, model.language, len(text))


def terms_in_order(text, model):
    return model.vocabulary.word_terms(analysis_of(text, model)).tolist()


def cosine(left, right):
    lengths = hypot(*left) * hypot(*right)
    return lengths and sum(a * b for a, b in zip(left, right, strict=True)) / lengths


def test_opening_equals_the_loop(wide, model):
    expected = []
    for text in TEXTS:
        tf = Counter()
        for place, term in enumerate(terms_in_order(text, model)):
            tf[term] += exp(-place / signals.OPENING_WORDS)
        weights = zip(wide.query.terms, wide.query.weights, strict=True)
        expected.append(sum(weight * saturated(tf[term], 1) for term, weight in weights))
    assert signals.opening(wide) == pytest.approx(expected, rel=1e-5)


def test_pairs_equal_the_loop(wide, model):
    query, expected = wide.query, []
    worth = dict(zip(query.terms.tolist(), query.weights / query.counts, strict=True))
    wanted = {(a, b) for a, b in pairwise(terms_in_order(query.text, model)) if a != b}
    for text in TEXTS:
        terms, total = terms_in_order(text, model), 0
        part = analysis_of(text, model).word_text
        for a, b in wanted:
            tf = sum(
                1 if j == i + 1 else signals.LOOSE_PAIR
                for i, first in enumerate(terms)
                for j, second in enumerate(terms)
                if (first, second) == (a, b) and abs(i - j) <= signals.PAIR_REACH
                if part[i] == part[j]
            )
            total += min(worth[a], worth[b]) * saturated(tf, len(terms) / model.mean_length)
        expected.append(total)
    assert any(expected) == bool(wanted)
    assert signals.pairs(wide) == pytest.approx(expected, rel=1e-5)


def test_similarity_equals_the_loop(model):
    wide, share = window_of("water", TEXTS, model), neighbours.SVD_SHARE
    features = sorted({f for cells in cells_of(wide.documents) for f in cells})
    terms = [f for f in features if not model.vocabulary.is_sense(f)]
    words = [
        [log1p(cells[t].count) * model.idf(t) if t in cells else 0 for t in terms]
        for cells in cells_of(wide.documents)
    ]
    topics = wide.documents.vectors.tolist()
    for row in (0, 1, 57, window.CORE - 1, window.CORE, len(TEXTS) - 1):
        expected = [
            (1 - share) * (1 if row == other else cosine(words[row], words[other]))
            + share * max(cosine(topics[row], topics[other]), 0)
            for other in range(window.CORE)
        ]
        assert wide.similarity[row] == pytest.approx(expected, abs=1e-5)


def test_senses_equals_the_loop(wide, model):
    def vector(cells):
        total = np.zeros(model.wordnet.senses.vectors.shape[1])
        for feature, cell in cells.items():
            if model.vocabulary.is_sense(feature):
                row = model.wordnet.senses.vectors[feature - model.vocabulary.first_sense]
                total += log1p(cell.count) * model.idf(feature) * row
        return total

    (query,) = map(vector, cells_of(wide.query.profile))
    expected = [cosine(query, vector(cells)) for cells in cells_of(wide.documents)]
    assert signals.senses(wide) == pytest.approx(expected, abs=1e-5)


def test_senses_knows_words_that_the_corpus_lacks(model):
    texts = [Text("", "a cello"), Text("", "a bulldozer")]
    cello, bulldozer = signals.senses(window_of("violin", texts, model))
    assert cello > 0.5 > bulldozer


def test_neighbours_context_and_feedback_worked_example(model):
    # Unseen words have one idf and no SVD vector, so the first two have a tf-idf cosine of ½.
    small = window_of("aaq", [Text("", text) for text in ("aaq bbq", "bbq ccq", "ddq")], model)
    alike = (1 - neighbours.SVD_SHARE) / 2
    pull = 1 / (1 + (neighbours.LONELINESS / alike) ** neighbours.NEIGHBOUR_POWER)
    first_pass = np.array([3.0, 1.0, 1.0])
    assert signals.neighbours(small, first_pass) == pytest.approx([pull, 3 * pull, 0])

    own = 1 / (1 - B + B * 2 / model.mean_length)
    counts = np.array([own, signals.BORROWING * pull * own, 0])
    assert signals.context(small) == pytest.approx(
        model.idfs[-1] * counts * (K1 + 1) / (counts + K1)
    )

    low = exp(-2 / signals.FEEDBACK_TEMPERATURE)
    expected = np.array([2 + low, 1 + 2 * low, 2 * low]) * alike / (1 + 2 * low)
    assert signals.feedback(small, first_pass) == pytest.approx(expected)


def test_a_signal_is_scaled_by_its_spread_over_a_full_window():
    full = np.array([[1.0, 7], [3, 7]] * (window.CORE // 2))
    assert scaled(full)[:2].tolist() == [[0, 0], [2, 0]]
    assert scaled(np.array([[10.0]]))[0] == pytest.approx([10 / np.std([10] + [0] * 99)])


def test_the_default_weights_name_every_signal():
    for weights in (DEFAULT_WEIGHTS, WEIGHTS_OUTSIDE_ENGLISH):
        assert tuple(weights) == SIGNAL_NAMES


@pytest.mark.parametrize("size", [0, 1, 2, len(TEXTS)])
@pytest.mark.parametrize("query", [*QUERIES, "to be or not"])
def test_every_part_is_finite_and_none_is_negative(model, query, size):
    scoring = blend(window_of(query, TEXTS[:size], model), {})
    values, parts = scoring.values, scoring.parts
    assert values.shape == parts.shape == (size, len(scoring.names))
    assert np.isfinite(values).all()
    assert (parts >= 0).all()


def test_the_order_of_the_candidates_changes_no_score(model):
    forwards, backwards = (
        blend(window_of(QUERIES[1], texts, model), {}).parts
        for texts in (TEXTS[:60], TEXTS[59::-1])
    )
    assert backwards[::-1] == pytest.approx(forwards, abs=1e-4)


def test_burstiness_worked_example():
    # Counts of 5 and 1 in one document each: the usual count is 3, and the prior is 3 documents.
    table = Counts(np.array([0, 2]), np.array([0, 1]), np.array([5, 1]), None, None)
    assert burstiness(table) == pytest.approx([(5 + 9) / 4 / 3, (1 + 9) / 4 / 3])


def test_redundancy_is_the_cosine_with_the_other_words():
    vectors = np.array([[2.0, 0], [5, 0], [0, 1]])
    assert term_weights.redundancy(vectors, np.ones(3)) == pytest.approx([0.5**0.5, 0.5**0.5, 0])


def test_repeated_words_weigh_more_and_general_words_less(model):
    query = query_of("quuxify quuxify zorbq various", model)
    weights = dict(zip(query.words, query.weights / model.idfs[-1], strict=True))
    assert weights["zorbq"] == pytest.approx(1)
    assert weights["quuxify"] == pytest.approx(2**term_weights.COUNT_POWER)
    assert weights["various"] < 0.8
