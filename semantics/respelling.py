"""Other ways to write what a query says: Wi-Fi for wifi, 16 GB for 16gb, 1,000 for 1000."""

import re
from collections.abc import Iterator
from itertools import accumulate
from math import inf
from typing import NamedTuple

from senserank.semantics.analysis import english
from senserank.semantics.analysis.analyzer import Analysis, term_keys_in
from senserank.semantics.analysis.marks import IN_OR_ON, SMALL_WORDS
from senserank.semantics.analysis.pieces import pieces_of
from senserank.semantics.analysis.tokenizer import Tokens
from senserank.semantics.analysis.units import names_of_unit
from senserank.semantics.model import Model
from senserank.semantics.remembering import remembered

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
_Positions = tuple[int, ...]  # among the words of a text


class Respelling(NamedTuple):
    """Words that a document may have in a row, in the place of some words of the query."""

    replaced: tuple[int, ...]  # positions among the words of its text
    words: tuple[str, ...]
    terms: tuple[int, ...]  # of `words`
    marks: int  # that the first must have, in the place of a particle after it
    idf: float  # of its terms together


class _Spelling(NamedTuple):
    """A guess that has been looked up in the model."""

    words: tuple[str, ...]
    terms: tuple[int, ...]
    marks: int
    idf: float
    is_sure: bool
    highest_idf: float  # of its terms; infinite if the corpus lacks one


def respellings(analysis: Analysis, tokens: range, model: Model) -> list[Respelling]:
    """Find other spellings for the tokens of one text of an analysis."""
    language, vocabulary = model.language, model.vocabulary
    if len(tokens) > MAX_TOKENS or language.is_plain:
        return []
    of_words, of_pairs = _guesses(analysis.tokens, tokens)
    spellings = [(replaced, _of_word(word, model)) for replaced, word in of_words]
    looked_up = _looked_up([guesses for _, guesses in of_pairs], model)
    spellings += zip((replaced for replaced, _ in of_pairs), looked_up, strict=True)
    spellings = sorted((item for item in spellings if item[1]), key=lambda item: item[0][0])
    if not spellings:
        return []

    spelling = analysis.tokens.spelling[tokens.start : tokens.stop]
    is_word = ~analysis.tokens.is_stop[tokens.start : tokens.stop]
    word_terms = vocabulary.terms_of(analysis.term_keys[spelling[is_word]])
    own_terms, own_idfs = word_terms.tolist(), model.idf(word_terms).tolist()
    found = {}
    for replaced, group in spellings:
        own, max_idf = tuple(own_terms[at] for at in replaced), own_idfs[replaced[0]] + MAX_RARITY
        for words, terms, marks, idf, is_sure, highest_idf in group:
            is_likely = len(words) == 1 or highest_idf < max_idf
            # "Model S" is no way to write "models".
            if terms != own and (is_sure or (is_likely and set(terms).isdisjoint(own))):
                found[replaced, terms, marks] = Respelling(replaced, words, terms, marks, idf)
    return list(found.values())


@remembered
def _of_word(word: str, model: Model) -> list[_Spelling]:
    """Return the other spellings that one folded word may have."""
    return _looked_up([list(_of_one_word(word, model.language.is_english))], model)[0]


def _looked_up(groups: list[list[_Guess]], model: Model) -> list[list[_Spelling]]:
    """Find the terms of each group of guesses, and drop the guesses that the corpus rules out."""
    language, vocabulary = model.language, model.vocabulary
    distinct = list({word for group in groups for words, _ in group for word in words})
    if not distinct:
        return [[] for _ in groups]
    terms = vocabulary.terms_of(term_keys_in(distinct, language, model.wordnet.lexicon))
    term_of = dict(zip(distinct, terms.tolist(), strict=True))
    idf_of = dict(zip(distinct, model.idf(terms).tolist(), strict=True))
    first_unknown = vocabulary.first_sense

    def spellings(group: list[_Guess]) -> Iterator[_Spelling]:
        for words, is_sure in group:
            if is_sure or term_of[words[0]] < first_unknown:
                marks = _particle_marks(words) if language.is_english else 0
                needed = words[:1] if marks else words
                new, idfs = tuple(map(term_of.__getitem__, needed)), [idf_of[w] for w in needed]
                highest_idf = max(idfs) if max(new) < first_unknown else inf
                if is_sure or highest_idf < inf:
                    yield _Spelling(words, new, marks, sum(idfs), is_sure, highest_idf)

    return [list(spellings(group)) for group in groups]


def _particle_marks(words: tuple[str, ...]) -> int:
    """Return the marks that the "out" of "log out" leaves on its verb, or 0 for other words."""
    if len(words) != 2 or words[1] not in english.PARTICLES or not words[0].isalpha():
        return 0
    return SMALL_WORDS.get(words[1], IN_OR_ON if words[0] in english.VERBS_BEFORE_IN else 0)


def _guesses(
    read: Tokens, tokens: range
) -> tuple[list[tuple[_Positions, str]], list[tuple[_Positions, list[_Guess]]]]:
    """List each word, and the spellings to look up for each pair of words, with their positions."""
    own = slice(tokens.start, tokens.stop)
    is_stop, after_break, after_hyphen = (
        flags[own].tolist() for flags in (read.is_stop, read.after_break, read.after_hyphen)
    )
    position = [count - 1 for count in accumulate(not stop for stop in is_stop)]
    words = [read.folded[at] for at in read.spelling[own].tolist()]
    of_words, of_pairs = [], []
    for at, word in enumerate(words):
        if len(word) > MAX_CHARACTERS:
            continue
        if not is_stop[at]:
            count = 1 if word.isalnum() or not word.isascii() else len(pieces_of(word) or [word])
            # "nodejs" is all of node, js and node.js.
            whole = range(max(at + 1 - count, 0), at + 1)
            of_words.append((tuple(position[token] for token in whole if not is_stop[token]), word))
        if at + 1 < len(words) and not after_break[at + 1]:
            second, is_hyphenated = words[at + 1], after_hyphen[at + 1]
            replaced = tuple(position[token] for token in (at, at + 1) if not is_stop[token])
            has_particle = not is_stop[at] and second in english.PARTICLES
            if len(replaced) == 2 or (replaced and (is_hyphenated or has_particle)):
                of_pairs.append((replaced, list(_of_two_words(word, second, is_hyphenated))))
    return of_words, of_pairs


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
