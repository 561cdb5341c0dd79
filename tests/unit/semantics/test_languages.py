"""Telling a language, stemming it, and finding the terms that look like a word."""

import random

import numpy as np
import pytest
from languages import SAMPLES

import senserank
from senserank.indexer.language_choice import with_language
from senserank.semantics import lookalikes
from senserank.semantics.analysis.analyzer import analyze
from senserank.semantics.analysis.folding import fold_letters
from senserank.semantics.analysis.identification import identify
from senserank.semantics.analysis.languages import LANGUAGES, language_named
from senserank.semantics.profiles import Sample, Text


def terms_of(text, language, wordnet):
    analysis = analyze([text], wordnet.lexicon, language)
    return set(analysis.term_keys[analysis.word_spelling].tolist())


@pytest.mark.parametrize("name", SAMPLES)
def test_a_language_is_told_and_its_forms_match(name, wordnet):
    word, form, sentence = SAMPLES[name]
    language = identify([sentence])
    assert language.name == name
    assert terms_of(word, language, wordnet) <= terms_of(form, language, wordnet)
    assert terms_of(word, language, wordnet) <= terms_of(sentence, language, wordnet)


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_only_english_gets_senses_and_every_negator_is_folded(language, wordnet):
    analysis = analyze(["gift pain chat"], wordnet.lexicon, language)
    assert len(analysis.mention_form) == (3 if language.name == "english" else 0)
    assert tuple(map(fold_letters, language.negators)) == language.negators


def test_a_german_text_has_no_english_senses():
    found = senserank.senses("Das Gift der Schlange ist für ein Kind sehr gefährlich")
    assert ("Gift" in [item.word for item in found], {item.sense for item in found}) == (
        True,
        {None},
    )


def test_turkish_keeps_its_two_letters_i_apart_until_it_has_stemmed():
    turkish = LANGUAGES["turkish"]
    assert turkish.stems(["İSTANBUL'DA", "IŞIKLAR"]) == turkish.stems(["istanbul", "ışık"])


def test_kyoto_is_no_part_of_tokyo(wordnet):
    kyoto, tokyo = (terms_of(text, LANGUAGES["japanese"], wordnet) for text in ("京都", "東京都"))
    assert kyoto.isdisjoint(tokyo)


@pytest.mark.parametrize("texts", [[], ["12 345", "x9 z7"], ["Makita 18V LXT"], ["car"]])
def test_codes_and_a_word_or_two_show_no_language(texts):
    assert identify(texts) is None


@pytest.mark.parametrize("name", ["German", "de", "de-AT", " DE_ch "])
def test_a_language_has_a_name_and_a_code(name):
    assert language_named(name).name == "german"


@pytest.mark.parametrize(
    ("text", "chosen", "by_analyzers", "expected"),
    [
        ("german", "", "", "german"),
        ("german", "french", "dutch", "french"),
        ("german", "", "dutch", "dutch"),
        ("german", "", "english", "german"),
        ("korean", "", "chinese japanese korean", "korean"),
        ("german", "", "french german", "german"),
    ],
)
def test_the_option_beats_the_analyzer_which_beats_the_text(text, chosen, by_analyzers, expected):
    sample = Sample([Text("", SAMPLES[text][2])])
    candidates = [LANGUAGES[name] for name in by_analyzers.split()]
    assert with_language(sample, LANGUAGES.get(chosen), candidates).language.name == expected


def naive_relevance(first, second):
    own, other = ({f" {w} "[at : at + 3] for at in range(len(w))} for w in (first, second))
    shared, shorter = len(own & other), min(len(own), len(other))
    dice = 2 * shared / (len(own) + len(other))
    if shared + 1 >= shorter >= lookalikes.MIN_PART_RUNS:
        dice = max(dice, lookalikes.MIN_DICE)
    return lookalikes.RELEVANCE * dice**0.5 if dice >= lookalikes.MIN_DICE else 0


@pytest.mark.parametrize("seed", range(3))
def test_lookalikes_equal_a_comparison_of_all_pairs(seed):
    rng = random.Random(seed)
    stems = ["".join(rng.choices("abcя", k=rng.randint(3, 9))) for _ in range(120)]
    known, asked = stems[:80], stems[80:]
    found, index = np.zeros((len(asked), len(known))), lookalikes.Lookalikes.of(known)
    for row, (terms, relevance) in enumerate(map(index.nearest, asked)):
        found[row, terms] = relevance
    assert found.any()
    assert found == pytest.approx(np.array([[naive_relevance(a, b) for b in known] for a in asked]))


def test_a_compound_looks_like_its_parts_and_a_code_like_nothing():
    known = ["winterjack", "jack", "hos", "a1000"]
    found = map(lookalikes.Lookalikes.of(known).nearest, ["jack", "regenjack", "a1001"])
    assert [terms.tolist() for terms, _ in found] == [[1, 0], [1], []]
