"""Words, terms and dictionary entries, on the real WordNet."""

import pytest

import senserank
from senserank.semantics.analysis.analyzer import analyze


@pytest.fixture
def analyzed(wordnet):
    return lambda *texts: analyze(texts, wordnet.lexicon)


def words_of(analysis):
    return [analysis.word_as_written(word) for word in range(len(analysis.word_spelling))]


def mentions_of(analysis):
    return [analysis.mention_as_written(number) for number in range(len(analysis.mention_form))]


def terms_of(analysis):
    return analysis.term_keys[analysis.word_spelling].tolist()


def test_stop_words_are_dropped_in_any_case(analyzed):
    assert words_of(analyzed("THE cat isn’t on It's mat")) == ["cat", "mat"]


def test_a_stop_word_is_never_read_as_the_noun_that_it_spells(analyzed):
    # WordNet has "in" (inch), "was" (Washingtons), "does" (deer) and "it" (technology).
    assert mentions_of(analyzed("It was in, as he does")) == []


@pytest.mark.parametrize(
    "forms",
    ["car cars Car's", "mouse mice", "run ran running runs", "child children", "café CAFE cafes"],
)
def test_the_forms_of_a_word_are_one_term(analyzed, forms):
    assert len(set(terms_of(analyzed(forms)))) == 1


def test_different_words_are_different_terms(analyzed):
    assert len(set(terms_of(analyzed("car care cart automobile")))) == 4


@pytest.mark.parametrize(
    ("text", "lemma"),
    [
        ("the geese", "goose"),
        ("the cities", "city"),
        ("the boxes", "box"),
        ("the firemen", "fireman"),
        ("she hoped", "hope"),
        ("he is hopping", "hop"),
        ("they carried", "carry"),
        ("she wrote", "write"),
        ("the happiest", "happy"),
        ("the owner", "owner"),
        ("heart attacks", "heart attack"),
        ("they gave up", "give up"),
        ("mothers-in-law", "mother-in-law"),
        ("orders of magnitude", "order of magnitude"),
    ],
)
def test_lemmas(text, lemma):
    assert [item.lemma for item in senserank.senses(text)] == [lemma]


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("a hot dog", ["hot dog"]),
        ("the United States of America", ["United States of America"]),
        ("the United States of Tuesday", ["United States", "Tuesday"]),
        ("his heart. Attack!", ["heart", "Attack"]),
        ("heart, attack", ["heart", "attack"]),
        ("vitamin A", ["vitamin A"]),
        ("the city", ["city"]),
    ],
)
def test_the_longest_entry_wins_but_never_crosses_punctuation(analyzed, text, mentions):
    assert mentions_of(analyzed(text)) == mentions


def test_an_entry_never_spans_two_texts(analyzed):
    assert mentions_of(analyzed("heart", "attack")) == ["heart", "attack"]


def test_the_words_of_an_entry_stay_terms_of_their_own(analyzed):
    analysis = analyzed("zorblat point of view")
    assert words_of(analysis) == ["zorblat", "point", "view"]
    assert analysis.word_mention.tolist() == [-1, 0, 0]


def test_a_word_that_wordnet_lacks_is_kept_with_no_sense():
    unknown, known = senserank.senses("Kubernetes engine")
    assert (unknown.word, unknown.lemma, unknown.sense) == ("Kubernetes", None, None)
    assert known.lemma == "engine"


@pytest.mark.parametrize("text", ["", " \n", "?!", "the of", "😀", "\ud800"])
def test_a_text_with_no_words_has_no_senses(text):
    assert senserank.senses(text) == []


def test_sense_ids_are_unique_and_cover_wordnet_3_0(wordnet):
    assert len(set(wordnet.senses.ids.tolist())) == len(wordnet.senses) == 117_659
