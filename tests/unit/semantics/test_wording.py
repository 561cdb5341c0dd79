"""Ranking by the word as written, and by its other spellings."""

import numpy as np
import pytest
from helpers import query_of, window_of

from senserank.rescorer.explain import explain_search
from senserank.rescorer.profile_pieces import join, split
from senserank.semantics.analysis.languages import ENGLISH, LANGUAGES
from senserank.semantics.profiles import MAX_ORDERED_WORDS, Sample, Text, profile_texts
from senserank.semantics.ranking import signals
from senserank.semantics.ranking.exact import exactness
from senserank.semantics.ranking.index_synonyms import with_index_synonyms
from senserank.semantics.ranking.queries import read_queries
from senserank.semantics.ranking.rankers import BLEND
from senserank.semantics.ranking.spellings import lookalike_words, other_spellings
from senserank.semantics.ranking.window import Window
from senserank.semantics.ranking.wording import LOSSES
from senserank.semantics.training import fit


@pytest.fixture(scope="module")
def ranked(wordnet):
    def window(query, *bodies, language=ENGLISH):
        texts = [body if isinstance(body, Text) else Text("", body) for body in bodies]
        return window_of(query, texts, fit(Sample(texts, language=language), wordnet))

    return window


@pytest.mark.parametrize(
    ("query", "right", "wrong"),
    [
        ("universe", "two universes", "the university"),
        ("exposé", "an exposé", "an expose"),
        ("RAM", "more RAM chips", "a ram"),
        ("aid", "first aid", "living with AIDS"),
        ("tea without sugar", "sugar-free tea", "tea with sugar"),
        ("tea with sugar", "tea and sugar", "tea, no sugar"),
        ("sign out", "sign out here", "sign in here"),
        ("turn on", "turn it on", "turn it off"),
        ("can opener", "a steel can opener", "a steel opener"),
        ("green shirt", "red hat\n\ngreen shirt", "green hat\n\nred shirt"),
    ],
)
def test_only_the_hit_with_another_meaning_loses(ranked, query, right, wrong):
    window = ranked(query, wrong, right)
    scores = BLEND.score(window, {}).scores
    assert window.wording_loss[0] > window.wording_loss[1] == 0
    assert scores[1] > scores[0] >= 0


@pytest.mark.parametrize(
    ("query", "bodies"),
    [
        ("shoe", ["shoes", "a shoe"]),
        ("running", ["he runs", "running"]),
        ("RAM", ["a ram", "two rams"]),
        ("how can I pay", ["you can pay", "pay here"]),
        ("green shirt", [Text("Shirt", "It is green."), "green shirt"]),
        ("RAM", ["RAM", "wool " * MAX_ORDERED_WORDS + "ram"]),
    ],
)
def test_no_hit_loses(ranked, query, bodies):
    assert ranked(query, *bodies).wording_loss.tolist() == [0, 0]


def test_a_loss_is_in_proportion_to_the_weight_of_the_word(ranked):
    window = ranked("RAM quuxify", "RAM quuxify", "ram quuxify", "ram")
    weights = dict(zip(window.query.words, window.query.weights, strict=True))
    share = weights["RAM"] / sum(weights.values())
    assert window.wording_loss == pytest.approx(LOSSES.no_capitals * np.array([0, share, 1]))


@pytest.mark.parametrize(
    ("query", "title", "body"), [("résumé", "Resume", "my résumé"), (".net", "Net", "on .NET")]
)
def test_a_title_in_another_meaning_is_no_exact_match(ranked, query, title, body):
    assert exactness(ranked(query, Text(title, ""), body)).tolist() == [0, 0]
    assert exactness(ranked(query, Text(title, ""))).all()


@pytest.mark.parametrize(
    ("query", "other", "neither"),
    [
        ("wifi", "Wi-Fi", "wi\n\nfi"),
        ("Wi-Fi", "wifi", "hifi"),
        ("16gb", "16 GB", "16 pens and 8 GB"),
        ("3 meters", "3m", "5m"),
        ("1000", "1,000", "1,001"),
        ("logout", "log out", "log in"),
        ("Node.js", "nodejs", "nodules"),
    ],
)
def test_another_spelling_counts_as_all_of_the_query(ranked, query, other, neither):
    counts = ranked(query, other, neither).occurrences.counts
    assert (counts[0] == 1).all()
    assert not counts[1].any()


def test_a_spelling_does_not_run_on_into_the_next_document(ranked):
    assert not ranked("16gb", "size 16", "GB road").occurrences.counts.any()


def test_an_explanation_names_another_spelling(ranked):
    window = ranked("1000", "1,000")
    (explanation,) = explain_search(window, BLEND.score(window, {}), [0], [Text("", "1,000")])
    (match,) = explanation.matches
    assert (match.document_word, match.relevance, match.reason) == ("1,000", 1, "another spelling")


def test_the_engine_s_score_is_made_up_for_a_spelling_that_it_missed(ranked):
    window = ranked("laptop 8 GB", "laptop 16 GB", "laptop 8GB")
    window.engine_scores = np.array([2.0, 1.0])
    scoring = BLEND.score(window, {})
    first, second = scoring.parts[:, scoring.names.index("engine")]
    assert first == second


def test_words_are_a_pair_only_within_a_paragraph(ranked):
    window = ranked("John Smith", "Elton John\n\nSmith Carter", "Elton John Smith Carter")
    assert (signals.pairs(window) > 0).tolist() == [False, True]


def test_the_engine_is_asked_for_the_spellings_that_it_would_miss(ranked):
    window = ranked("zoe nodejs ttl pens", "Zoë has a pen", "Node.js", "img_cache_ttl")
    stemmed, plain = (set(other_spellings(window.query, window.model, s)) for s in (True, False))
    assert {"zoë", "node.js", "img_cache_ttl"} <= stemmed
    assert plain - stemmed == {"pen"}


def test_outside_english_a_word_matches_its_compounds_and_stop_words_weigh_less(ranked):
    window = ranked("welche Jacke", "Winterjacke", "Mütze", language=LANGUAGES["german"])
    weights = dict(zip(window.query.words, window.query.weights, strict=True))
    assert weights["welche"] < weights["Jacke"]
    assert lookalike_words(window.query, window.model) == ["Winterjacke"]
    assert (signals.textsim(window) > 0).tolist() == [True, False]


def test_outside_english_accents_count_unless_they_only_make_another_form(ranked):
    german = LANGUAGES["german"]
    assert ranked("schön", "schön", "schon", language=german).wording_loss[1] > 0
    assert ranked("Häuser", "Häuser", "Haus", language=german).wording_loss[1] == 0


def test_hits_in_which_we_match_no_word_are_tied(ranked):
    window = ranked("quuxify", "red hat", "red cap", "blue sea")
    assert BLEND.score(window, {}).scores.tolist() == [0, 0, 0]


def test_queries_that_the_index_makes_synonymous_score_alike(ranked):
    window = ranked("tv", "a TV with 16 GB", "television, 16gb", "no television", "a radio")
    model, stretches = window.model, [["tv", "television"], ["16gb"]]
    first, second = (
        Window(
            with_index_synonyms(query_of(text, model), stretches, model), window.documents, model
        )
        for text in ("tv 16gb", "television 16gb")
    )
    assert first.wording_loss == pytest.approx(second.wording_loss)
    assert BLEND.score(first, {}).scores == pytest.approx(BLEND.score(second, {}).scores)
    assert first.occurrences.counts[:2].all()


def test_a_query_reads_the_same_in_a_batch(model):
    texts = ["the RAM", "no 16gb résumé", "log out of Node.js"]
    for text, query in zip(texts, read_queries(texts, model), strict=True):
        alone = query_of(text, model)
        assert query.respellings == alone.respellings
        assert all(map(np.array_equal, query.wording, alone.wording))


def test_the_cache_keeps_the_marks(model):
    profiles = profile_texts([Text("RAM", "no résumé"), Text("", "log out")], model)
    assert profiles.marks.all()
    assert join(split(profiles, model), model)[0].marks.tolist() == profiles.marks.tolist()
