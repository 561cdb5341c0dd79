"""Compounds, prefixes and phrases, on the real WordNet."""

import random

import pytest
from corpora import random_texts
from helpers import query_of

import senserank
from senserank.semantics.analysis.analyzer import analyze
from senserank.semantics.analysis.languages import ENGLISH, PLAIN_ENGLISH
from senserank.semantics.profiles import Text, profile_texts, read
from senserank.semantics.ranking.window import Window
from senserank.semantics.wsd.disambiguation import untrained
from senserank.semantics.wsd.tagged_text import Word, read_tagged


def lemmas_of(text, wordnet, language=ENGLISH):
    choices = read([Text("", text)], wordnet, untrained(wordnet), language).choices
    return [wordnet.lexicon.lemma(candidate) for candidate in choices.candidates[choices.best]]


@pytest.mark.parametrize(
    ("text", "lemmas"),
    [
        ("auto-immune", ["autoimmune"]),
        ("Auto immune", ["autoimmune"]),
        ("the co-factors", ["cofactor"]),
        ("the week-end", ["weekend"]),
        ("re-use", ["reuse"]),
        ("auto-renewal", ["renewal"]),
        ("sub-cellular", ["cellular"]),
        ("auto-zorblat", []),
        ("a co-op", ["co-op"]),
        ("re-sign", ["sign"]),
        ("1-2", ["1", "2"]),
        ("an auto, immune", ["auto", "immune"]),
        ("the auto dealer", ["auto", "dealer"]),
        ("an auto", ["auto"]),
    ],
)
def test_two_halves_are_one_word_and_a_prefix_is_none(wordnet, text, lemmas):
    assert lemmas_of(text, wordnet) == lemmas


def test_analysis_1_still_reads_each_half_by_itself(wordnet):
    assert lemmas_of("auto-immune", wordnet, PLAIN_ENGLISH) == ["auto", "immune"]


@pytest.mark.parametrize(
    ("text", "lemmas"),
    [
        ("the lung cancers", ["lung cancer", "lung", "cancer"]),
        ("a car door", ["car door", "car", "door"]),
        ("a hot dog", ["hot dog"]),
        ("a sea lion", ["sea lion"]),
        ("this sort of fish", ["sort", "fish"]),
    ],
)
def test_the_words_of_a_compound_have_senses_if_it_is_a_kind_of_its_head(wordnet, text, lemmas):
    assert lemmas_of(text, wordnet) == lemmas


@pytest.mark.parametrize(
    ("query", "document"), [("automobile", "a used car"), ("used car", "an automobile")]
)
def test_a_compound_matches_a_synonym_of_its_head(model, query, document):
    profiles = profile_texts([Text("", document), Text("", "a banana")], model)
    relevance = Window(query_of(query, model), profiles, model).comparison.relevance
    assert (relevance.max(axis=1) > 0.8).tolist() == [True, False]


@pytest.mark.parametrize(
    ("text", "pos"), [("they water the roses", "v"), ("the water was cold", "n")]
)
def test_the_neighbours_tell_the_part_of_speech(text, pos):
    assert senserank.senses(text)[0].sense.id.endswith(pos)


def test_a_target_is_answered_by_the_mention_of_its_own_words(wordnet):
    sentences = [[Word("lung", "1"), Word("cancer", "2")], [Word("lung cancer", "3")]]
    text = read_tagged([[*sentences, [Word("hot", "4"), Word("dog", "5")]]], wordnet.lexicon)
    written = [text.analysis.mention_as_written(at) for at in text.raw_mentions[:4]]
    assert (written, text.raw_mentions[4]) == (["lung", "cancer", "lung cancer", "hot dog"], -1)


@pytest.mark.parametrize("seed", range(3))
def test_every_mention_has_words_of_one_text_and_senses_whatever_its_batch(wordnet, seed):
    rng = random.Random(seed)
    words = ["auto", "re", "non", "over", "all", "in", "used", "car", "door", "immune", "1", "e"]
    bodies = [
        "".join(rng.choice(words) + rng.choice("-- ,") for _ in range(rng.randrange(9)))[:-1]
        for _ in range(100)
    ]
    analysis = analyze(bodies, wordnet.lexicon, ENGLISH)
    assert (analysis.mention_start < analysis.mention_end).all()
    assert (analysis.mention_text == analysis.word_text[analysis.mention_end - 1]).all()

    texts = [Text("", body) for body in bodies] + random_texts(seed, 20)
    model = untrained(wordnet)
    alone = [read([text], wordnet, model, ENGLISH).choices.chosen_senses for text in texts]
    together = read(texts, wordnet, model, ENGLISH).choices.chosen_senses
    assert together.tolist() == [sense for senses in alone for sense in senses]
