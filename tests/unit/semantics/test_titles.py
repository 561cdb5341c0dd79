"""General knowledge of words, titles and passages: worked examples, and versions as loops."""

import random

import numpy as np
import pytest
from corpora import EVERYDAY, fitted, random_texts
from helpers import query_of, window_of

from senserank.semantics.analysis.heads import head_of
from senserank.semantics.no_corpus import model_without_corpus
from senserank.semantics.profiles import Text
from senserank.semantics.ranking import passages
from senserank.semantics.ranking.blend import blend
from senserank.semantics.ranking.relevance import relevance

PRODUCTS = [
    "Ryobi 40-Volt Battery Chainsaw",
    "Ryobi Cordless Trimmer with Battery and Charger",
    "Ryobi ONE+ 18-Volt Lithium-Ion Compact Battery 2-Pack",
    "Reusable Pods for Keurig Coffee Maker",
    "Keurig Coffee Maker Filter",
    "Keurig K-Classic Single Serve Coffee Maker, Black",
    "Couch Pet Cover",
    "Grey Linen Three-Seat Couch with Cushions",
]
ANSWERS = [
    "Refunds are paid within five days.",
    "You get a tracking number by e-mail.",
    "Get our app from the store.",
]


@pytest.fixture(scope="module")
def shop_model(wordnet):
    return fitted(
        [*EVERYDAY, *({"title": text, "text": ""} for text in PRODUCTS + ANSWERS)], wordnet
    )


def best(query, texts, model):
    return texts[blend(window_of(query, texts, model), {}).scores.argmax()]


@pytest.mark.parametrize(
    ("title", "head"),
    [
        ("Cordless Trimmer with Battery", "Trimmer"),
        ("Lithium Battery 2-Pack", "Battery"),
        ("Sofa Cover, Grey", "Cover"),
        ("Chainsaw - Battery Not Included", "Chainsaw"),
        ("iPhone 6 Case (Black)", "Case"),
        ("Apple iPhone 15 128GB Black", "iPhone"),
        ("12345", ""),
        ("How do I charge it?", ""),
        ("word " * 50, ""),
    ],
)
def test_the_head_of_a_title(title, head):
    assert head_of(title) == head


@pytest.mark.parametrize(
    ("query", "row"), [("ryobi battery", 2), ("keurig coffee maker", 5), ("couch", 7)]
)
@pytest.mark.parametrize("is_title", [True, False])
def test_a_thing_comes_before_its_accessories(shop_model, query, row, is_title):
    texts = [Text(name, "") if is_title else Text("", name) for name in PRODUCTS]
    assert best(query, texts, shop_model) == texts[row]


def test_general_knowledge_relates_words_that_the_corpus_does_not(shop_model):
    texts = [Text("", text) for text in ANSWERS]
    assert best("how do I get my money back", texts, shop_model) == texts[0]


def test_numbers_and_codes_have_no_vectors(model):
    vectors = model.word_vectors.of(["12", "x86", "physician", "doctor", "banana"])
    cosines = vectors.directions() @ vectors.directions()[3]
    assert vectors.lengths[:2].tolist() == [0, 0]
    assert cosines[3] == pytest.approx(1, abs=0.01)
    assert cosines[2] > 0.5 > 0.3 > cosines[4]


def test_the_title_signals_of_a_worked_example(shop_model):
    texts = [Text("Coffee maker", "A couch."), Text("Coffee 99", ""), Text("", "")]
    window = window_of("coffee maker", texts, shop_model)
    coffee, unseen = shop_model.idf(np.array([window.query.terms[window.query.order[0]], 10**9]))
    assert window.titles.by_word[[0, 2]] == pytest.approx([window.query.weights.sum(), 0])
    assert window.titles.focus == pytest.approx([1, coffee / (coffee + unseen), 0])
    assert window.titles.head[[0, 2]] == pytest.approx([1, 0])
    assert window.titles.gist[0] > 0.95


@pytest.mark.parametrize("seed", range(5))
def test_the_best_passage_is_that_of_a_loop(model, seed):
    window = window_of("water river bank money", random_texts(seed, 30, 200), model)
    found, weights = window.occurrences, window.query.weights.astype(float)
    expected = np.zeros(window.size)
    for row, start in zip(found.rows, found.places, strict=True):
        near = (found.places >= start) & (found.places < start + passages.PASSAGE_WORDS)
        terms = np.unique(found.columns[near & (found.rows == row)])
        expected[row] = max(expected[row], weights[terms].sum())
    assert passages._best_coverage(found, weights) == pytest.approx(expected)


def test_a_late_answer_wins_but_scattered_words_do_not(model):
    filler = " ".join(random.Random(0).choices(["Bake the dough.", "Prune the roses."], k=900))
    answer = "To claim travel expenses, send your receipts."
    late = Text("Handbook", f"{filler} {answer} {filler}")
    scattered = Text("Handbook", f" {filler[:3000]} ".join(answer.split()))
    short = Text("Travel expenses", "Cutting travel expenses.")
    query = "send receipts to claim travel expenses"
    assert best(query, [short, scattered, late], model) == late
    assert best(query, [short, scattered], model) == short
    shown = [passages.best_passage(query_of(query, model), t, model) for t in (late, short)]
    assert shown == [answer, None]


def test_a_passage_with_no_end_of_sentence_is_cut_short(model):
    for text in ("x" * 9000 + " river " + "y" * 9000, "dough " * 999 + "river " + "dough " * 999):
        shown = passages.best_passage(query_of("river", model), Text("", text), model)
        assert ("river" in shown, len(shown) <= passages.MAX_SHOWN_CHARACTERS) == (True, True)


@pytest.mark.parametrize(
    ("query", "answer", "other"),
    [
        ("capital of France", "Paris is the capital of France.", "Start with a capital letter."),
        ("red car", "A red automobile for sale", "A glass of red wine"),
        ("reset my password", "To reset a password, open the settings.", "Reset the clock."),
    ],
)
def test_one_threshold_tells_answers_from_other_texts(query, answer, other):
    model = model_without_corpus()
    texts = [Text("", text) for text in (answer, other, "Bread is baked.", "")]
    scores = relevance(query_of(query, model), texts, model)
    assert scores[0] > 0.5 > scores[1] > 0.1 > scores[2] >= scores[3] == 0


@pytest.mark.parametrize(
    ("query", "right", "wrong"),
    [
        ("cake without eggs", "Egg-free cake", "Cake with eggs"),
        ("log out", "How to log out", "How to log in"),
        ("to be or not to be", "To be, or not to be?", "Not to be opened"),
    ],
)
def test_relevance_minds_the_wording(query, right, wrong):
    model = model_without_corpus()
    scores = relevance(query_of(query, model), [Text("", right), Text("", wrong)], model)
    assert scores[0] > scores[1] + 0.1
