"""Other ways to write what a query says: Wi-Fi for wifi, 16 GB for 16gb, 1,000 for 1000."""

import re
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

import numpy as np

from senserank.semantics.analysis import english
from senserank.semantics.analysis.analyzer import Analysis, term_keys_in
from senserank.semantics.analysis.marks import IN_OR_ON, SMALL_WORDS
from senserank.semantics.analysis.pieces import pieces_of
from senserank.semantics.analysis.tokenizer import Tokens
from senserank.semantics.analysis.units import names_of_unit
from senserank.semantics.model import Model

MAX_TOKENS = 32  # in a longer query one word matters too little
MAX_CHARACTERS = 24  # of a token
MAX_HALVED_LETTERS = 12
MAX_PARTS = 4
MAX_RARITY = 2.5  # by how much the idf of a word's half may exceed the word's own
MAX_ABBREVIATION = 3  # the letters of a unit that may be joined to its number

_NUMBER = re.compile(r"\d[\d.,/]*")
_NUMBER_OR_WORD = re.compile(r"\d(?:[\d.,/]*\d)?|[^\W\d_]+")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*")
_DECIMAL = re.compile(r"\d+[.,]\d{1,2}")
_FIRST_UNSPACED = "\u0e00"  # Thai; analysis has cut up the scripts from there on

# Folded words, and whether they are sure. If not, the corpus must have each of them.
_Guess = tuple[tuple[str, ...], bool]


class Respelling(NamedTuple):
    """Words that a document may have in a row, in the place of some words of the query."""

    replaced: tuple[int, ...]  # positions among the words of its text
    words: tuple[str, ...]
    terms: tuple[int, ...]  # of `words`
    marks: int = 0  # that the first must have, in the place of a particle after it


def respellings(analysis: Analysis, tokens: range, model: Model) -> list[Respelling]:
    """Find other spellings for the tokens of one text of an analysis."""
    language, vocabulary = model.language, model.vocabulary
    if len(tokens) > MAX_TOKENS or language.is_plain:
        return []
    guesses = list(_guesses(analysis.tokens, tokens, language.is_english))
    distinct = list({word for _, group in guesses for words, _ in group for word in words})
    terms = vocabulary.terms_of(term_keys_in(distinct, language, model.wordnet.lexicon))
    term_of = dict(zip(distinct, terms.tolist(), strict=True))
    idfs = np.where(terms < vocabulary.first_sense, model.idf(terms), inf)
    idf_of = dict(zip(distinct, idfs.tolist(), strict=True))

    word_terms = vocabulary.word_terms(analysis)
    own_terms, own_idfs = word_terms.tolist(), model.idf(word_terms).tolist()
    first_word = int(np.count_nonzero(~analysis.tokens.is_stop[: tokens.start]))
    found = {}
    for replaced, group in guesses:
        own, max_idf = tuple(own_terms[at] for at in replaced), own_idfs[replaced[0]] + MAX_RARITY
        positions = tuple(at - first_word for at in replaced)
        for words, is_sure in group:
            if not is_sure and idf_of[words[0]] == inf:
                continue
            marks = _particle_marks(words) if language.is_english else 0
            needed = words[:1] if marks else words
            new = tuple(term_of[word] for word in needed)
            is_likely = len(words) == 1 or all(idf_of[word] < max_idf for word in needed)
            # "Model S" is no way to write "models".
            if new != own and (is_sure or (is_likely and set(new).isdisjoint(own))):
                found[replaced, new, marks] = Respelling(positions, words, new, marks)
    return list(found.values())


def _particle_marks(words: tuple[str, ...]) -> int:
    """Return the marks that the "out" of "log out" leaves on its verb, or 0 for other words."""
    if len(words) != 2 or words[1] not in english.PARTICLES or not words[0].isalpha():
        return 0
    return SMALL_WORDS.get(words[1], IN_OR_ON if words[0] in english.VERBS_BEFORE_IN else 0)


def _guesses(
    read: Tokens, tokens: range, is_english: bool
) -> Iterator[tuple[tuple[int, ...], list[_Guess]]]:
    """Yield the positions of each word and pair of words, with the spellings to look up."""
    is_stop, position = read.is_stop.tolist(), ((~read.is_stop).cumsum() - 1).tolist()
    words = {at: read.folded[read.spelling[at]] for at in tokens}
    for at, word in words.items():
        if len(word) > MAX_CHARACTERS:
            continue
        if not is_stop[at]:
            pieces = range(max(at + 1 - len(pieces_of(word) or [word]), tokens.start), at + 1)
            whole = pieces if word.isascii() else [at]  # "nodejs" is all of node, js and node.js
            yield (
                tuple(position[token] for token in whole if not is_stop[token]),
                list(_of_one_word(word, is_english)),
            )
        if at + 1 in words and not read.after_break[at + 1]:
            second, is_hyphenated = words[at + 1], bool(read.after_hyphen[at + 1])
            replaced = tuple(position[token] for token in (at, at + 1) if not is_stop[token])
            has_particle = not is_stop[at] and second in english.PARTICLES
            if len(replaced) == 2 or (replaced and (is_hyphenated or has_particle)):
                yield replaced, list(_of_two_words(word, second, is_hyphenated))


def _of_one_word(word: str, is_english: bool) -> Iterator[_Guess]:
    if word.isalpha():
        if 3 < len(word) <= MAX_HALVED_LETTERS and word < _FIRST_UNSPACED:
            yield from (((word[:cut], word[cut:]), False) for cut in range(1, len(word) - 1))
    elif _NUMBER.fullmatch(word):
        yield from (((number,), True) for number in _numbers_like(word, is_english))
    elif 1 < len(parts := _NUMBER_OR_WORD.findall(word)) <= MAX_PARTS:
        if "".join(parts) != word:  # node.js
            yield ("".join(parts),), False
        else:  # 16gb
            yield tuple(parts), True
            yield from _with_other_units(*parts) if len(parts) == 2 else ()


def _of_two_words(first: str, second: str, is_hyphenated: bool) -> Iterator[_Guess]:
    if first[-1:].isdigit() and second[:1].isdigit():
        return
    is_code = first[-1:].isdigit() or second[:1].isdigit()
    if is_code or is_hyphenated or len(second) > 1:
        yield (first + second,), is_hyphenated or is_code
    yield from _with_other_units(first, second)


def _with_other_units(number: str, unit: str) -> Iterator[_Guess]:
    for name in names_of_unit(unit) if _NUMBER.fullmatch(number) else ():
        yield (number, name), True
        if len(name) <= MAX_ABBREVIATION:
            yield (number + name,), False


def _numbers_like(number: str, is_english: bool) -> Iterator[str]:
    """Yield a number with or without marks between its thousands, or with another decimal mark."""
    marks = "," if is_english else ",."
    if (grouped := _THOUSANDS.fullmatch(number)) and grouped[1] in marks:
        yield number.replace(grouped[1], "")
    elif number.isdecimal() and len(number) > 3 and number[0] != "0":
        yield from (f"{int(number):,}".replace(",", mark) for mark in marks)
    elif _DECIMAL.fullmatch(number) and not is_english:
        yield number.translate(str.maketrans(".,", ",."))
