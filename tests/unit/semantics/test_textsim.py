"""The three forms of TextSim, against worked examples and versions written as loops."""

from math import ceil, hypot, log2, prod, sqrt

import numpy as np
import pytest
from corpora import random_texts
from helpers import cells_of, query_of, window_of

from senserank.semantics.parameters import DEFAULTS, Parameters
from senserank.semantics.profiles import Text, profile_texts
from senserank.semantics.ranking import query_side
from senserank.semantics.ranking.expansions import Via
from senserank.semantics.similarity import best_matches
from senserank.semantics.similarity.comparison import pwf
from senserank.semantics.similarity.concepts import concept_similarity
from senserank.semantics.similarity.registry import ChosenMeasure

QUERIES = [
    "car",
    "doctor for a heart attack",
    "engine engine brakes of a quuxify truck",
    "The bank of the stream. Bake bread with butter, money and interest in a hospital oven.",
]


def compare(measure, query, texts, model):
    window = window_of(query, texts, model)
    if measure == "query-side":
        return window.comparison
    sides = window.query.profile, window.documents, window.documents
    return ChosenMeasure(measure, DEFAULTS).between(*sides, model).scoring().by_word()


def idf(feature, model):
    return float(model.idf(np.array(feature)))


def saturated(cell, length, model):
    tf, k1, b = cell.count * (1 + log2(1 + cell.prominent)), query_side.K1, query_side.B
    return tf * (k1 + 1) / (tf + k1 * (1 - b + b * length / model.mean_length))


def naive_query_side(query, cells, length, model):
    expansions = query.expansions
    total = matched = whole = 0
    for row, weight in enumerate(query.weights):
        present = [
            (expansions.via[at], expansions.features[at], expansions.strengths[at])
            for at in np.flatnonzero(expansions.rows == row)
            if expansions.features[at] in cells
        ]
        agreement = max((odds for via, _, odds in present if via == Via.SENSE), default=1)
        best_relevance = strongest = 0
        for via, feature, strength in present:
            relevance = {
                Via.WORD: agreement + (1 - agreement) * query_side.OTHER_SENSE_RELEVANCE,
                Via.SENSE: strength * query_side.SYNONYM_RELEVANCE,
            }.get(via, strength)
            best_relevance = max(best_relevance, relevance)
            strongest = max(strongest, relevance**2 * saturated(cells[feature], length, model))
        total += weight * strongest
        matched += weight * (best_relevance >= 0.7)
        whole += weight
    return (1 + matched / whole / 2) * total


def naive_cosine_and_share(left, right, relevance, model, aligned, sigma):
    def weight(cells, term):
        return cells[term].count * idf(term, model) * (1 + log2(1 + cells[term].prominent))

    def best(term, other):
        """The relevance and weight of its best match."""
        if term in other:
            return 1, weight(other, term)
        return max((np.float32(relevance(term, b)), weight(other, b)) for b in other)

    def vector_and_share(own, other):
        vector = {a: weight(own, a) * (1 if aligned else best(a, other)[0]) for a in own}
        if aligned:
            vector |= {b: prod(best(b, own)) for b in other if b not in own}
        tf_idf = {a: cell.count * idf(a, model) for a, cell in own.items()}
        matched = sum(tf_idf[a] for a in own if best(a, other)[0] >= np.float32(sigma))
        return vector, matched / sum(tf_idf.values())

    if not left or not right:
        return 0, 0
    (u, left_share), (v, right_share) = vector_and_share(left, right), vector_and_share(right, left)
    product = sum(u[term] * v[term] for term in u.keys() & v.keys())
    cosine = product and product / (hypot(*u.values()) * hypot(*v.values()))
    return cosine, (left_share + right_share) / 2


def naive_paper_a(left, right, model, aligned, parameters):
    def key_senses(cells):
        concepts = [feature for feature, cell in cells.items() if cell.is_concept]
        concepts.sort(key=lambda feature: -np.float32(cells[feature].count * idf(feature, model)))
        kept = concepts[: ceil(round(len(concepts) * parameters.key_share, 6))]
        return {feature: cells[feature] for feature in kept}

    def relevance(*pair):
        if not model.vocabulary.is_sense(np.array(pair)).all():
            return 0
        rows = np.array(pair)[:, None] - model.vocabulary.first_sense
        return concept_similarity(*rows, model.wordnet.senses).item()

    sides = key_senses(left), key_senses(right)
    cosine, share = naive_cosine_and_share(*sides, relevance, model, aligned, parameters.sigma)
    return cosine * (1 + share * (sqrt(cosine) - cosine))


def naive_paper_b(left, right, model, aligned, parameters):
    vectors = model.space.word_vectors[:, : parameters.rank or model.space.turning_point]

    def words(cells):
        return {key: cell for key, cell in cells.items() if not model.vocabulary.is_sense(key)}

    def relevance(a, b):
        if max(a, b) >= len(vectors):
            return 0
        cosine = vectors[a] @ vectors[b] / (hypot(*vectors[a]) * hypot(*vectors[b]))
        return round(max(cosine, 0), 4)

    sides = words(left), words(right)
    cosine, share = naive_cosine_and_share(*sides, relevance, model, aligned, parameters.sigma)
    return cosine * (1 + share)


def test_pwf_grows_with_the_logarithm_of_prominent_occurrences():
    assert pwf(np.array([0, 1, 3])).tolist() == [1, 2, 3]


def test_query_side_worked_example(model):
    # Two unseen words of equal idf, one of them met: the share is a half.
    result = compare("query-side", "aaq bbq1", [Text("aaq", "aaq ccq")], model)
    tf, k1, b = 2 * 2, query_side.K1, query_side.B
    saturation = tf * (k1 + 1) / (tf + k1 * (1 - b + b * 3 / model.mean_length))
    assert result.wf == pytest.approx([1.25])
    assert result.scores == pytest.approx([1.25 * model.idfs[-1] * saturation])


def test_query_side_prefers_the_word_to_a_synonym_and_that_to_nothing(model):
    texts = [Text("", word) for word in ("car", "automobile", "banana")]
    same, synonym, unrelated = compare("query-side", "car", texts, model).scores
    assert same > synonym > unrelated == 0


def test_paper_a_worked_example(model):
    # The key senses are {aaq} and {aaq, ccq}, with tf 3 and 2. ccq matches nothing, so weighs 0.
    texts = [Text("", "aaq aaq aaq ccq ccq ddq eeq")]
    result = compare("paper-a", "aaq aaq ffq", texts, model)
    assert (result.scores, result.wf) == (pytest.approx([1]), pytest.approx([1]))


def test_only_the_aligned_form_sees_that_a_cello_is_like_a_violin(model):
    texts = [Text("", "violin"), Text("", "")]
    assert compare("paper-a", "cello", texts, model).scores.tolist() == [0, 0]
    # The vectors are (1, r) and (r, 1), since both senses are new to the model and have one idf.
    aligned = compare("paper-a-aligned", "cello", texts, model)
    r = aligned.relevance[0, 0]
    assert 0.7 < r < 1
    assert aligned.scores / aligned.wf == pytest.approx([2 * r / (1 + r * r), 0])


def test_paper_b_worked_example(model):
    # The vectors are (1, 1) and (2, 1), since pwf doubles the title's word. The shares are 1 and ½.
    result = compare("paper-b", "aaq ccq", [Text("aaq", "ccq ddq eeq")], model)
    assert result.scores == pytest.approx([3 / sqrt(2 * 5) * (1 + (1 + 1 / 2) / 2)])


@pytest.mark.parametrize(("measure", "highest"), [("paper-a", 1), ("paper-b", 2)])
def test_a_text_is_as_like_itself_as_the_measure_allows(model, measure, highest):
    result = compare(measure, QUERIES[-1], [Text("", QUERIES[-1])], model)
    assert result.scores == pytest.approx([highest])


@pytest.mark.parametrize("query", QUERIES)
def test_query_side_equals_the_loop(model, query):
    texts = random_texts(1, 80)
    profiles, parsed = profile_texts(texts, model), query_of(query, model)
    expected = [
        naive_query_side(parsed, cells, length, model)
        for cells, length in zip(cells_of(profiles), profiles.lengths, strict=True)
    ]
    assert any(expected)
    assert compare("query-side", query, texts, model).scores == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize(
    ("measure", "naive", "parameters"),
    [
        ("paper-a", naive_paper_a, DEFAULTS),
        ("paper-a", naive_paper_a, Parameters(sigma=0.45, key_share=0.5)),
        ("paper-b", naive_paper_b, Parameters(sigma=0.9, rank=12)),
    ],
)
def test_the_papers_measures_equal_the_loop(model, measure, naive, parameters, aligned):
    left = profile_texts([Text("", query) for query in QUERIES], model)
    right = profile_texts([*random_texts(2, 20), Text(QUERIES[1], "truck"), Text("", "")], model)
    expected = [
        [naive(a, b, model, aligned, parameters) for b in cells_of(right)] for a in cells_of(left)
    ]
    chosen = ChosenMeasure(f"{measure}-aligned" if aligned else measure, parameters)
    assert np.count_nonzero(expected) > 5
    found = chosen.between(left, right, right, model).matrix()
    assert found == pytest.approx(np.array(expected), abs=3e-4)


@pytest.mark.parametrize("measure", ["query-side", "paper-a", "paper-b"])
def test_a_document_scores_alone_as_it_does_in_a_window(model, measure):
    texts = [Text("", ""), *random_texts(3, 20), Text("", "")]
    alone = [compare(measure, QUERIES[-1], [text], model).scores.item() for text in texts]
    assert compare(measure, QUERIES[-1], texts, model).scores == pytest.approx(alone, abs=1e-6)


@pytest.mark.parametrize("measure", ["paper-a", "paper-b"])
def test_scoring_in_blocks_changes_nothing(model, measure, monkeypatch):
    texts = random_texts(4, 30)
    whole = compare(measure, QUERIES[-1], texts, model).scores
    monkeypatch.setattr(best_matches, "_BLOCK_CELLS", 50)
    assert compare(measure, QUERIES[-1], texts, model).scores == pytest.approx(whole, abs=1e-6)


@pytest.mark.parametrize("measure", ["query-side", "paper-a", "paper-b"])
def test_an_empty_window_has_no_scores(model, measure):
    assert compare(measure, "car", [], model).scores.tolist() == []
