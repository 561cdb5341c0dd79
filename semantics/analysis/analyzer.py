"""Texts → terms and dictionary entries. Documents and queries both pass through `analyze`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from Stemmer import Stemmer

from senserank.semantics.analysis.lexicon import Lexicon, Mentions, find_mentions
from senserank.semantics.analysis.tokenizer import Tokens, tokenize
from senserank.semantics.arrays import Ints, Keys, find, keys_of, rows_of, spans

ANALYSIS_VERSION = 1  # raise it whenever a text gives other terms or senses; `enrich` then refits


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
    def word_mention(self) -> Ints:
        """The mention that each word is part of, or -1 where WordNet lacks the word."""
        words, offsets = spans(self.mention_start, self.mention_end)
        mentions = np.full(len(self.word_spelling), -1)
        mentions[words] = rows_of(offsets)
        return mentions

    def word_as_written(self, word: int) -> str:
        """Return a word as its text spells it."""
        return self.tokens.spellings[self.word_spelling[word]]

    def mention_as_written(self, mention: int) -> str:
        """Return a mention's tokens as its text spells them, with spaces between."""
        start, end = self.mention_token_start[mention], self.mention_token_end[mention]
        return " ".join(self.tokens.spellings[item] for item in self.tokens.spelling[start:end])


def term_keys_of(lemmas: list[str]) -> Keys:
    """Stem each folded word, and return the hashes of the stems."""
    # Porter's algorithm is frozen, so stored terms outlive library upgrades. A stemmer can't be
    # shared between threads.
    return keys_of(Stemmer("porter", 0).stemWords(lemmas))


def analyze(texts: Sequence[str], lexicon: Lexicon) -> Analysis:
    """Cut the texts into words, stem these, and find the lexicon's forms among them."""
    tokens = tokenize(texts)
    lemmas = [lexicon.lemma_of_irregular.get(word, word) for word in tokens.folded]
    stem_keys = term_keys_of(lemmas)
    spelling_keys = keys_of(tokens.folded)
    term_keys = np.where(tokens.has_digit, spelling_keys, stem_keys)  # "A10S" is no plural
    mentions = find_mentions(
        token_keys=spelling_keys[tokens.spelling],
        token_forms=find(lexicon.form_keys, spelling_keys)[tokens.spelling],
        after_break=tokens.after_break,
        form_keys=lexicon.form_keys,
        form_continues=lexicon.form_continues,
        candidate_offsets=lexicon.candidate_offsets,
    )
    return with_mentions(tokens, spelling_keys, term_keys, mentions)


def with_mentions(
    tokens: Tokens, spelling_keys: Keys, term_keys: Keys, mentions: Mentions
) -> Analysis:
    """Build an analysis from tokens and their mentions, numbering the words among the tokens."""
    token_starts, token_ends, forms = mentions
    is_word = ~tokens.is_stop
    words = np.flatnonzero(is_word)
    words_before = is_word.cumsum() - is_word
    return Analysis(
        tokens=tokens,
        spelling_keys=spelling_keys,
        term_keys=term_keys,
        word_text=tokens.text[words],
        word_spelling=tokens.spelling[words],
        word_sentence=tokens.sentence[words],
        mention_form=forms,
        mention_start=words_before[token_starts],
        mention_end=words_before[token_ends - 1] + is_word[token_ends - 1],
        mention_token_start=token_starts,
        mention_token_end=token_ends,
    )
