"""The compiled tokenizer, against examples and a plain regular expression."""

import random

import pytest
import regex

from senserank.semantics.analysis.scanner import PAUSES, SENTENCE_ENDS, scan
from senserank.semantics.analysis.tokenizer import fold, tokenize

ALONE = rf"[\p{{Hiragana}}{regex.escape(SENTENCE_ENDS + PAUSES)}]"
LETTER = rf"[\p{{L}}--{ALONE}]"
DIGIT = rf"[\p{{N}}--{ALONE}]"
COMBINING = rf"[[\p{{M}}\xad\u200c\u200d]--{ALONE}]"
JOINER = rf"_(?={LETTER}|{DIGIT}|_)|(?<={LETTER})['’.](?={LETTER})|(?<={DIGIT})[.,](?={DIGIT})"
WORD = rf"(?:{LETTER}|{DIGIT})(?:{LETTER}|{DIGIT}|{COMBINING}|{JOINER})*"
TOKEN = regex.compile(rf"{WORD}|{ALONE}|\n|\0", regex.VERSION1)

ALPHABET = "abZé1 2  ..,'’__-\n\n\r\t!?;(—\u0301\xad漢ひカ٣½😀\0\ud800"


def naive_scan(text):
    """A line break is a token only where it ends a line that had no other."""
    found = TOKEN.findall(text)
    return [
        token
        for previous, token in zip([None, *found], found, strict=False)
        if token != "\0" and (token != "\n" or previous == "\n")
    ]


def scanned(texts):
    spellings, spelling, offsets, _ = scan(texts, is_plain=True)
    assert len(set(spellings)) == len(spellings)
    tokens = [spellings[number] for number in spelling]
    return [tokens[offsets[row] : offsets[row + 1]] for row in range(len(texts))]


def sentences(*texts):
    tokens = tokenize(texts)
    grouped = {}
    for sentence, spelling in zip(tokens.sentence, tokens.spelling, strict=True):
        grouped.setdefault(sentence, []).append(tokens.spellings[spelling])
    return [" ".join(words) for words in grouped.values()]


@pytest.mark.parametrize("seed", range(5))
def test_scanning_a_batch_equals_the_regular_expression_on_each_text(seed):
    rng = random.Random(seed)
    texts = ["".join(rng.choices(ALPHABET, k=rng.randint(0, 30))) for _ in range(400)]
    assert scanned(texts) == [naive_scan(text) for text in texts]


def test_many_distinct_spellings_keep_their_identity():
    words = [f"w{number}" for number in range(50_000)] * 2
    assert scanned([" ".join(words)]) == [words]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("don't stop", ["don't", "stop"]),
        ("state-of-the-art", ["state", "of", "the", "art"]),
        ("3.14 and 1,000", ["3.14", "and", "1,000"]),
        ("example.org snake_case", ["example.org", "snake_case"]),
        ("'quoted' $5 50%", ["quoted", "5", "50"]),
        ("cafe\u0301 au lait", ["cafe\u0301", "au", "lait"]),
        ("ひと", ["ひ", "と"]),
        ("", []),
    ],
)
def test_words(text, words):
    assert scanned([text]) == [words]


def test_an_empty_batch_has_no_tokens():
    assert len(tokenize([]).spelling) == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It rains. We stay! Why? So", ["It rains", "We stay", "Why", "So"]),
        ("Dr. Lee, e.g. in Fig. 2, paid 3.50 today.", ["Dr Lee e.g in Fig 2 paid 3.50 today"]),
        ("one\ntwo\n\nthree\r\n \r\nfour", ["one two", "three", "four"]),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


def test_chinese_is_cut_into_words_and_sentences():
    assert sentences("医生用iPhone看病。北京大学很大") == [
        "医生 用 iPhone 看病",
        "北京 大学 北京大学 很大",
    ]


def test_a_sentence_never_spans_two_texts():
    assert sentences("ask the Dr", "", ". now", "later") == ["ask the Dr", "now", "later"]


@pytest.mark.parametrize(
    ("spelling", "folded"),
    [
        ("CAFÉ", "cafe"),
        ("cafe\u0301", "cafe"),
        ("Dog's", "dog"),
        ("dog’s", "dog"),
        ("Straße", "strasse"),
        ("ﬁsh", "fish"),
        ("hy\xadphen", "hyphen"),
    ],
)
def test_folding(spelling, folded):
    assert fold(spelling) == folded
