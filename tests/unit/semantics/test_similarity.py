"""What every measure between documents promises; and the baselines and the blend by themselves."""

from collections import Counter
from math import log

import numpy as np
import pytest
from corpora import EVERYDAY, random_texts, texts_of
from helpers import cells_of
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from senserank import InputError, Parameters
from senserank.semantics.arrays import unit_rows
from senserank.semantics.parameters import DEFAULTS
from senserank.semantics.profiles import Text, joined, profile_texts
from senserank.semantics.similarity import DOCUMENT_MEASURES, word_knowledge
from senserank.semantics.similarity.concepts import ancestors
from senserank.semantics.similarity.example import MAX_KEY_WORDS, read_example
from senserank.semantics.similarity.feature_selection import Training, selected_features
from senserank.semantics.similarity.products import dense_products, products
from senserank.semantics.similarity.registry import ChosenMeasure
from senserank.semantics.similarity.word_knowledge import WordKnowledge, WordLookup
from senserank.semantics.storage import named_arrays

TEXTS = [*texts_of(EVERYDAY), *random_texts(31, 15), Text("", "")]


@pytest.fixture(scope="module")
def profiles(model):
    return profile_texts(TEXTS, model)


@pytest.fixture(params=DOCUMENT_MEASURES)
def measure(request, choice):
    return ChosenMeasure(*choice(request.param).values())


def matrix_of(name, profiles, model, training=None, parameters=DEFAULTS):
    chosen = ChosenMeasure(name, parameters, training)
    return chosen.between(profiles, profiles, profiles, model).matrix()


def cosines(rows):
    return unit_rows(np.array(rows, float)) @ unit_rows(np.array(rows, float)).T


def test_a_matrix_is_symmetric_and_a_text_is_most_like_itself(measure, profiles, model):
    matrix = measure.between(profiles, profiles, profiles, model).matrix()
    highest = 2 if "paper-b" in measure.name else 1
    assert matrix == pytest.approx(matrix.T, abs=1e-5)
    assert matrix.diagonal() == pytest.approx(highest * (profiles.lengths > 0), abs=1e-5)
    assert 0 <= matrix.min() <= matrix.max() <= highest + 1e-5
    assert not matrix[-1].any()


def test_one_text_against_many_is_its_row_and_adds_up_by_word(measure, profiles, model):
    matrix = measure.between(profiles, profiles, profiles, model).matrix()
    for row in (0, 12, 25, len(TEXTS) - 1):
        scoring = measure.between(
            profiles.rows(np.array([row])), profiles, profiles, model
        ).scoring()
        assert scoring.scores == pytest.approx(matrix[row], abs=1e-4)
        assert scoring.by_word().scores == pytest.approx(scoring.values[:, 0], abs=1e-5)


def test_texts_with_no_words_score_0(measure, model):
    empty = profile_texts([Text("", "the")] * 2, model)
    assert measure.between(empty, empty, empty, model).matrix().tolist() == [[0, 0], [0, 0]]


def test_profiles_can_be_joined_and_taken_apart(profiles, model):
    def as_lists(value):
        return {name: array.tolist() for name, array in named_arrays(value)}

    parts = [profile_texts(texts, model) for texts in (TEXTS[:5], [], TEXTS[5:])]
    assert as_lists(joined(parts)) == as_lists(profiles)
    rows = np.array([7, len(TEXTS) - 1, 2])
    assert as_lists(profiles.rows(rows)) == as_lists(profile_texts([TEXTS[r] for r in rows], model))


def test_tfidf_and_gvsm_equal_the_dense_formulas(profiles, model):
    rows = cells_of(profiles)
    terms = sorted({f for cells in rows for f in cells if not model.vocabulary.is_sense(f)})
    weights = np.array([[c[t].count * model.idf(t) if t in c else 0 for t in terms] for c in rows])
    assert matrix_of("tfidf", profiles, model) == pytest.approx(cosines(weights), abs=1e-5)
    expected = cosines(weights @ unit_rows(weights.T))
    assert matrix_of("gvsm", profiles, model) == pytest.approx(expected, abs=1e-5)


def test_wordsim_equals_the_loop(profiles, model):
    first, bags = model.vocabulary.first_sense, []
    for cells in cells_of(profiles):
        bags.append(bag := Counter())
        for feature, cell in cells.items():
            reached = [feature]
            if model.vocabulary.is_sense(feature):
                _, above, steps = ancestors(np.array([feature - first]), model.wordnet.senses)
                reached = (above[steps <= 5] + first).tolist()
            bag.update(dict.fromkeys(reached, cell.count))

    def idf(feature):
        if not model.vocabulary.is_sense(feature):
            return model.idf(feature)
        return log((len(bags) + 1) / (sum(feature in bag for bag in bags) + 0.5))

    idfs = {feature: idf(feature) for feature in set().union(*bags)}
    expected = cosines([[bag[feature] * idfs[feature] for feature in idfs] for bag in bags])
    assert matrix_of("wordsim", profiles, model) == pytest.approx(expected, abs=1e-5)


def test_feature_selection_worked_example(model):
    # aaq: 3 / (1 class × 1 text); bbq: 4 / (1 × 2); ccq: 6 / (2 × 2); ddq: 1 / (1 × 1).
    texts = [Text("", text) for text in ("aaq " * 3 + "bbq ccq", "bbq " * 3, "ccq " * 5 + "ddq")]
    words = profile_texts([Text("", word) for word in ("aaq", "bbq", "ccq", "ddq")], model)
    table, labels = profile_texts(texts, model).table, ["x", "x", "y"]
    for limit in range(1, 5):
        expected = sorted(words.table.features[:limit])
        assert selected_features(table, labels, limit).tolist() == expected
    parameters = Parameters(training="given", features=2)
    kept = matrix_of("vsm", words, model, Training(texts, labels), parameters).diagonal()
    assert kept == pytest.approx([1, 1, 0, 0])


@pytest.mark.parametrize(
    ("measure", "values", "message"),
    [
        ("paper-a", {"sigma": 1.5}, "--sigma is 1.5; it must be from 0 to 1"),
        ("paper-a", {"key_share": float("nan")}, "--key-share is nan"),
        ("paper-c", {"betas": (1, 2)}, "four numbers"),
        ("paper-a", {"rank": 5}, "--rank is a parameter of --measure paper-b"),
        ("paper-c", {}, "--hownet PATH"),
        ("vsm", {"features": 5}, "--training FILE"),
        ("query-side", {}, "no measure is named"),
    ],
)
def test_a_wrong_parameter_is_named(measure, values, message):
    with pytest.raises(InputError, match=message):
        ChosenMeasure(measure, Parameters(**values))


def test_the_letters_of_words_are_compared_as_scikit_learn_would(model):
    words = WordKnowledge(np.arange(model.vocabulary.first_sense), model)
    grams = CountVectorizer(analyzer="char_wb", ngram_range=(3, 4)).fit_transform(words._folded)
    assert (words._letters @ words._letters.T).toarray() == pytest.approx(
        cosine_similarity(grams), abs=1e-5
    )


def test_the_relevance_of_words_equals_the_dense_formula(model):
    terms, known = np.arange(model.vocabulary.first_sense), word_knowledge
    words, directions = WordKnowledge(terms, model), model.word_vectors.terms.directions(terms)
    meanings = unit_rows(words._senses @ model.wordnet.senses.vectors.astype(float))
    near, opposites = words._relations
    above_chance = (directions @ directions.T - known.CHANCE_COSINE) / (1 - known.CHANCE_COSINE)
    tests = [
        known.MEANING_RELEVANCE * (meanings @ meanings.T).clip(0) ** 0.5,
        above_chance.clip(0) ** known.VECTOR_POWER,
        known.RELATION_GAIN * (near @ near.T).toarray() ** known.RELATION_POWER,
        known.SPELLING_GAIN * (words._letters @ words._letters.T).toarray() ** known.SPELLING_POWER,
    ]
    are_antonyms = (opposites @ words._senses.T).toarray() > known.MIN_ANTONYMY
    expected = np.max(tests, axis=0).clip(0, 1) * ~are_antonyms
    assert np.allclose(words.relevance(terms, terms), expected, atol=1e-3)
    assert (are_antonyms == are_antonyms.T).all()  # one table serves both ways of the alignment


def test_the_blend_scores_the_same_once_it_keeps_the_whole_vocabulary(model):
    texts = profile_texts([*TEXTS, Text("", "zzyzx 4711 cars"), Text("", "qqyqx zzyzx")], model)
    measure = ChosenMeasure("blend", DEFAULTS)
    first, *_, last = (measure.between(texts, texts, texts, model).matrix() for _ in range(4))
    assert last == pytest.approx(first, abs=1e-6)


def test_the_whole_vocabulary_is_worked_out_only_for_many_comparisons(model):
    lookup, terms = WordLookup(model), np.array([3, model.vocabulary.first_unseen + 9])
    first, *_, last = (lookup.of(terms)[1].tolist() for _ in range(50))
    assert (first, last) == ([0, 1], [3, model.vocabulary.first_sense])


@pytest.mark.parametrize(("height", "width"), [(0, 3), (3, 0), (5, 7), (700, 90), (64, 4000)])
def test_products_equal_those_of_numpy_and_scipy(height, width):
    rng = np.random.default_rng(0)
    left, right = (rng.random((size, 128), np.float32) for size in (height, width))
    assert np.allclose(dense_products(left, right), left @ right.T, rtol=1e-5)
    left, right = (sparse.csr_array(dense * (dense > 0.97)) for dense in (left, right))
    expected = (left @ right.T).toarray()
    assert np.allclose(products(left, right), expected)
    rows, columns = np.arange(height)[::-2], np.arange(width)[-1:]  # keys now share buckets
    assert np.allclose(products(left, right, rows, columns), expected[np.ix_(rows, columns)])


def test_an_example_has_its_profile_and_its_weightiest_words_as_written(model):
    text = Text("Tractors", "The tractors pull a zzyzx.")
    example = read_example(text, model)
    assert example.key_words[:3] == ["Tractors"] * 3
    assert sorted(example.key_words[3:]) == ["pull", "zzyzx"]
    assert cells_of(example.profile) == cells_of(profile_texts([text], model))
    long = Text("", " ".join(item.body for item in TEXTS))
    assert len(set(read_example(long, model).key_words)) == MAX_KEY_WORDS
