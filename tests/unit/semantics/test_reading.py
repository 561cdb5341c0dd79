"""Small words, symbols, markup and marks: what analysis keeps of how a text is written."""

import random
import zlib

import numpy as np
import pytest

from senserank.semantics.analysis import marks
from senserank.semantics.analysis.analyzer import analyze
from senserank.semantics.analysis.languages import ENGLISH, LANGUAGES, PLAIN_ENGLISH
from senserank.semantics.analysis.markup import without_markup

FRAGMENTS = [
    *"a will US IT the not out in C ++ # . .NET 1 / 2 _ - , é İ ½ ' ’ 東京 の 서울 ทีม ال".split(),  # noqa: SIM905
    *("<p>", "</p>", "<b>", "<!--", "<script>", "&amp;", "&#xD800;", "&#0;", "](/", ")"),
    *(" ", " ", " ", "\n\n", "\0", "\ud800", "\u0301", "𠀀", "ﷺ", "\u037a"),
]


@pytest.fixture
def read(wordnet):
    return lambda *texts, language=ENGLISH, parts=1: analyze(
        texts, wordnet.lexicon, language, parts
    )


def words_of(analysis):
    return [analysis.word_as_written(word) for word in range(len(analysis.word_spelling))]


def terms_of(analysis):
    return analysis.term_keys[analysis.word_spelling].tolist()


def marked(analysis, bits):
    found = zip(words_of(analysis), analysis.word_marks & bits, strict=True)
    return [word for word, has in found if has]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("filing a US tax return", "filing US tax return"),
        ("tell us who it is", "tell"),
        ("IT", "IT"),
        ("WHAT IT TAKES TO WIN", "TAKES WIN"),
        ("cats AND dogs", "cats dogs"),
        ("how to write a will", "write will"),
        ("she will write", "write"),
        ("a trash can with a lid", "trash can lid"),
        ("dogs can swim", "dogs swim"),
        ("Thomas More was tried in May", "Thomas More tried May"),
        ("Will Smith", "Will Smith"),
        ("Will it rain? How Can I Tell", "rain Tell"),
        ("Vitamin A foods", "Vitamin A foods"),
        ("A food that I like", "food like"),
        ("a browser add-on", "browser add on"),
        ("a pipe of 2 in. for 2 in a bed", "pipe 2 in 2 bed"),
    ],
)
def test_a_stop_word_is_kept_where_it_is_a_word_of_its_own(read, text, words):
    assert words_of(read(text)) == words.split()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("C, C++ and C#.", "C C++ C#"),
        ("C++11 x+y", "C++ 11 x y"),
        ("Notepad++ on .NET", "Notepad Notepad++ NET .NET"),
        ("Node.js", "Node js Node.js"),
        ("img_cache_ttl", "img cache ttl img_cache_ttl"),
        ("1-1/2 by 3/8", "1 1/2 3/8"),
        ("12/10/2020 120/80 3.10", "12 10 2020 120 80 3.10"),
    ],
)
def test_symbols_and_the_pieces_of_names(read, text, words):
    assert words_of(read(text)) == words.split()


@pytest.mark.parametrize("forms", ["US U.S.", "USA U.S.A.", "½ 1/2", "Øl ol", "c++ C++"])
def test_spellings_that_are_one_term(read, forms):
    assert len(set(terms_of(read(*forms.split())))) == 1


def test_symbols_make_other_terms(read):
    assert len(set(terms_of(read("C C++ C# F# 1/2 3/8 the US U")))) == 8


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('<td class="table"><strong>Oak</strong></td><td>top</td>', "Oak top"),
        ("<p>cr&egrave;me &amp; <b>br</b>&#251;l&#xe9;e</p>", "crème & brûlée"),
        ("<p>a</p><script>x<y</script><style>p{}</style><!-- <i>b</i> --><svg/>c", "a c"),
        ("see [the guide](https://example.org/table)", "see [the guide]"),
        ("List<String> and the <table> element", "List<String> and the <table> element"),
        ("if a<b and c>d, AT&T pays &copy", "if a<b and c>d, AT&T pays &copy"),
    ],
)
def test_markup_is_dropped_and_text_that_only_looks_like_it_stays(text, shown):
    assert without_markup(text).split() == shown.split()


@pytest.mark.parametrize("unit", ["<a ", "<!--", "<script>", "<script ", "<a", "&a", "](/", "</a"])
def test_a_megabyte_of_unclosed_markup_is_read(unit):
    """A pattern that searched on from each opening would not end."""
    assert without_markup(f"<p>oak</p>{unit * 300_000}").split()[0] == "oak"


@pytest.mark.parametrize(
    ("text", "bits", "words"),
    [
        ("cake without any eggs, and no milk", marks.NEGATED, "eggs milk"),
        ("gluten-free bread doesn't rise", marks.NEGATED, "gluten rise"),
        ("I think not. Eggs", marks.NEGATED, ""),
        ("log out of the account now", marks.SMALL_WORDS["out"], "log account"),
        ("aids for AIDS or LP", marks.CAPITALS, "AIDS LP"),
        ("aids for AIDS. RED RUNNING SHOES", marks.ACRONYM_S, "AIDS"),
        ("resume résumé", marks.ACCENTS, "résumé"),
        ("Elton John\n\nSmith. Carter<p>Ada</p>", marks.STARTS_PARAGRAPH, "Smith Ada"),
    ],
)
def test_marks(read, text, bits, words):
    assert marked(read(text), bits) == words.split()


def test_words_with_one_stem_differ_in_their_lemmas_but_inflections_do_not(read):
    analysis = read("universe universes university organ organs organic")
    lemmas = (analysis.word_marks & marks.LEMMA).tolist()
    assert len(set(terms_of(analysis))) == 2
    assert [lemmas.index(lemma) for lemma in lemmas] == [0, 0, 2, 3, 3, 5]


def test_a_foreign_document_among_english_ones_gets_no_senses(read):
    texts = "Gift", "Das Gift ist in der Box", "Gift", "The gift from Los Angeles is in the box"
    assert set(read(*texts, parts=2).mention_text.tolist()) == {2, 3}


@pytest.mark.parametrize("name", ["english", "chinese", "french", "korean", "turkish", "other"])
def test_a_text_is_read_alike_alone_and_in_a_batch(read, name):
    rng, language = random.Random(name), LANGUAGES[name]
    texts = ["".join(rng.choices(FRAGMENTS, k=rng.randint(0, 14))) for _ in range(300)]
    together, alone = read(*texts, language=language), [read(t, language=language) for t in texts]
    assert terms_of(together) == [term for analysis in alone for term in terms_of(analysis)]
    for name in ("word_marks", "mention_form"):
        expected = np.concatenate([getattr(analysis, name) for analysis in alone])
        assert getattr(together, name).tolist() == expected.tolist()


def test_the_plain_analysis_is_that_of_release_0_3(read, wordnet):
    text = "<b>US</b> C++ &amp; .NET img_cache 1/2 in. U.S. Øl "
    text += "東京都のひと 서울에서 a will, der die und ½"
    analysis = read(text, language=PLAIN_ENGLISH)
    forms = wordnet.lexicon.form_keys[analysis.mention_form]
    arrays = analysis.term_keys[analysis.word_spelling], forms
    assert [zlib.crc32(array.tobytes()) for array in arrays] == [1050283665, 3641623869]
    assert not analysis.word_marks.any()
