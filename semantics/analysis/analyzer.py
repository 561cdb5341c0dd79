"""Texts → terms and dictionary entries. Documents and queries both pass through `analyze`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numba import njit

from senserank.semantics.analysis import english
from senserank.semantics.analysis.homographs import are_acronyms, true_stop_words
from senserank.semantics.analysis.languages import ENGLISH, PLAIN_ENGLISH, Language, stemmed
from senserank.semantics.analysis.lexicon import Lexicon, Mentions
from senserank.semantics.analysis.marks import lemma_marks, word_marks
from senserank.semantics.analysis.matching import find_mentions
from senserank.semantics.analysis.pieces import is_initials
from senserank.semantics.analysis.shapes import DIGIT, SYMBOL, Shapes, shapes_of
from senserank.semantics.analysis.tokenizer import Tokens, tokenize
from senserank.semantics.arrays import Flags, Ints, Keys, find, keys_of

ANALYSIS_VERSION = 2  # raise it whenever a text gives other terms or senses; `enrich` then refits
MIN_FOREIGN_WORDS = 2  # one may be part of a name

_FOREIGN = dict.fromkeys(english.FOREIGN_WORDS, 1)


@dataclass(frozen=True)
class Analysis:
    """The words, terms and mentions of a batch of texts.

    A *word* is a token that is no stop word, and its *term* is its stem. A *mention* is a run of
    tokens that WordNet has senses for. A field named `a_b` holds the b of each a: `word_text` has
    the number of the text that each word is in.
    """

    tokens: Tokens
    spelling_keys: Keys  # per spelling: the hash of its folded form
    term_keys: Keys  # per spelling: the hash of its stem
    word_text: Ints
    word_spelling: Ints
    word_sentence: Ints
    word_marks: Ints  # see `marks.py`; all 0 in a plain analysis
    mention_form: Ints
    mention_start: Ints  # its first word
    mention_end: Ints
    mention_token_start: Ints  # unlike the above, these take in its stop words
    mention_token_end: Ints

    @property
    def mention_text(self) -> Ints:
        """The text that each mention is in."""
        return self.word_text[self.mention_start]

    @cached_property
    def word_mentions(self) -> Ints:
        """For each word, the mention that it is part of, and its own one inside that; or -1."""
        places = self.mention_start, self.mention_end, self.mention_token_start
        return _word_mentions(*places, self.mention_token_end, len(self.word_spelling))

    @property
    def word_mention(self) -> Ints:
        """The longest mention that each word is part of, or -1 where WordNet lacks the word."""
        return self.word_mentions[:, 0]

    def word_as_written(self, word: int) -> str:
        """Return a word as its text spells it."""
        return self.tokens.spellings[self.word_spelling[word]]

    def mention_as_written(self, mention: int) -> str:
        """Return a mention's tokens as its text spells them, with spaces between."""
        start, end = self.mention_token_start[mention], self.mention_token_end[mention]
        return " ".join(self.tokens.spellings[item] for item in self.tokens.spelling[start:end])


@njit(cache=True, nogil=True)
def _word_mentions(
    starts: Ints, ends: Ints, token_starts: Ints, token_ends: Ints, word_count: int
) -> Ints:
    mentions, reach = np.full((word_count, 2), -1), 0
    for mention in range(len(starts)):
        is_inside = token_starts[mention] < reach
        reach = max(reach, token_ends[mention])
        for word in range(starts[mention], ends[mention]):
            mentions[word, int(is_inside)] = mention
    return mentions


def term_keys_of(lemmas: list[str]) -> Keys:
    """Stem each folded word, and return the hashes of the stems."""
    return keys_of(stemmed(lemmas, ENGLISH.stemmer))


def analyze(
    texts: Sequence[str], lexicon: Lexicon, language: Language = PLAIN_ENGLISH, parts: int = 1
) -> Analysis:
    """Cut the texts into words, stem these, and find the lexicon's forms among the English ones.

    Each document is so many `parts` among the texts.
    """
    tokens = tokenize(texts, language, parts)
    spelling_keys = keys_of(tokens.folded)
    term_keys = _term_keys(tokens.spellings, tokens.folded, tokens.shapes, language, lexicon)
    forms = find(lexicon.form_keys, spelling_keys)
    if not language.is_english:
        forms[:] = -1
    token_forms = forms[tokens.spelling]
    if language is ENGLISH and not _FOREIGN.keys().isdisjoint(tokens.listed.values()):
        token_forms[_are_in_foreign_documents(tokens, parts)] = -1
    mentions = find_mentions(tokens, spelling_keys, token_forms, lexicon, language)
    if language.is_plain:
        return with_mentions(tokens, spelling_keys, term_keys, mentions)
    is_acronym = are_acronyms(tokens)
    if language.stop_words:
        tokens = replace(tokens, is_stop=true_stop_words(tokens, is_acronym, mentions))
    analysis = with_mentions(tokens, spelling_keys, term_keys, mentions)
    marks = word_marks(tokens, is_acronym, language, parts)
    return replace(analysis, word_marks=marks | lemma_marks(forms, lexicon)[analysis.word_spelling])


def term_keys_in(words: list[str], language: Language, lexicon: Lexicon) -> Keys:
    """Return the hash of the term of each folded word."""
    return _term_keys(words, words, shapes_of(words), language, lexicon)


def _term_keys(
    spellings: list[str], folded: list[str], shapes: Shapes, language: Language, lexicon: Lexicon
) -> Keys:
    """Return the hash of each spelling's term."""
    if language.is_english:
        lemmas = list(map(lexicon.lemma_of_irregular.get, folded, folded))
        stems = stemmed(lemmas, ENGLISH.stemmer)
    else:
        stems = language.stems(spellings)
    stop_words = frozenset() if language.is_plain else language.stop_words
    for at, (word, shape) in enumerate(zip(folded, shapes.tolist(), strict=True)):
        if shape & DIGIT or word in stop_words:  # "A10S" is no plural, and "US" no "u"
            stems[at] = word
        elif shape & SYMBOL and not language.is_plain and is_initials(word):
            stems[at] = word.replace(".", "")  # "U.S." is that word too
    return keys_of(stems)


def _are_in_foreign_documents(tokens: Tokens, parts: int) -> Flags:
    """Mark the tokens of documents with more foreign small words than English ones."""
    documents = tokens.text // parts
    foreign, own = (
        np.bincount(documents, tokens.values_in(_FOREIGN)),
        np.bincount(documents, tokens.is_stop),
    )
    return ((foreign > own) & (foreign >= MIN_FOREIGN_WORDS))[documents]


def with_mentions(
    tokens: Tokens, spelling_keys: Keys, term_keys: Keys, mentions: Mentions
) -> Analysis:
    """Build an analysis from tokens and their mentions, numbering the words among the tokens."""
    token_starts, token_ends, forms = mentions
    is_word = ~tokens.is_stop
    words = is_word.nonzero()[0]
    words_before = is_word.cumsum() - is_word
    return Analysis(
        tokens=tokens,
        spelling_keys=spelling_keys,
        term_keys=term_keys,
        word_text=tokens.text[words],
        word_spelling=tokens.spelling[words],
        word_sentence=tokens.sentence[words],
        word_marks=np.zeros(len(words), np.int32),
        mention_form=forms,
        mention_start=words_before[token_starts],
        mention_end=words_before[token_ends - 1] + is_word[token_ends - 1],
        mention_token_start=token_starts,
        mention_token_end=token_ends,
    )
