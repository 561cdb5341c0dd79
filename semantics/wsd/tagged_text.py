"""Text in which some words come with their lemma, part of speech and right senses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from senserank.semantics.analysis.analyzer import Analysis, analyze, with_mentions
from senserank.semantics.analysis.languages import ENGLISH
from senserank.semantics.analysis.lexicon import Lexicon, Mentions
from senserank.semantics.analysis.tokenizer import PARAGRAPH, tokenize
from senserank.semantics.arrays import Ints, find, offsets_of_rows
from senserank.semantics.wsd.disambiguation import PARTS_PER_DOCUMENT


class Word(NamedTuple):
    """A word or punctuation mark. One that is to be disambiguated is a *target*."""

    text: str
    id: str = ""  # only a word to be disambiguated has one
    lemma: str = ""
    pos: str = ""  # one of PARTS_OF_SPEECH
    keys: tuple[str, ...] = ()  # WordNet sense keys


TaggedDocument = Sequence[Sequence[Word]]  # sentences


@dataclass(frozen=True)
class TaggedText:
    """Tagged documents after analysis, with the tokens that each target covers."""

    analysis: Analysis  # of the bare text, as the indexer would read it
    targets: list[Word]
    token_starts: Ints  # per target
    token_ends: Ints

    @property
    def raw_mentions(self) -> Ints:
        """The mention that begins where each target does, or -1 where analysis found none.

        Where both a compound and its first word begin, a target of one word has the latter.
        """
        starts = self.analysis.mention_token_start
        longest = find(starts, self.token_starts)
        shortest = starts.searchsorted(self.token_starts, "right") - 1
        is_one_word = self.token_ends == self.token_starts + 1
        return np.where((longest >= 0) & is_one_word, shortest, longest)

    def with_forms(self, forms: Ints) -> tuple[Analysis, Ints]:
        """Make each target a mention of the given form, unless that is -1.

        Returns the new analysis, and the target of each of its mentions.
        """
        usable = np.flatnonzero((forms >= 0) & (self.token_starts < self.token_ends))
        starts, tokens = self.token_starts[usable], self.analysis.tokens
        is_stop = tokens.is_stop.copy()
        is_stop[starts] = False  # a task may ask for the sense of "have"
        mentions = Mentions(starts, self.token_ends[usable], forms[usable])
        keys = self.analysis.spelling_keys, self.analysis.term_keys
        return with_mentions(replace(tokens, is_stop=is_stop), *keys, mentions), usable


def read_tagged(documents: Sequence[TaggedDocument], lexicon: Lexicon) -> TaggedText:
    """Analyze the documents as plain text, and locate their targets among the tokens."""
    texts = [
        PARAGRAPH.join(" ".join(word.text for word in sentence) for sentence in document)
        for document in documents
    ]
    words = [word for document in documents for sentence in document for word in sentence]
    offsets = offsets_of_rows(tokenize([word.text for word in words], ENGLISH).text, len(words))
    targets = np.flatnonzero([bool(word.id) for word in words])
    parts = [part for text in texts for part in ("", text)]  # as in documents with no title
    return TaggedText(
        analyze(parts, lexicon, ENGLISH, PARTS_PER_DOCUMENT),
        [words[row] for row in targets],
        offsets[targets],
        offsets[targets + 1],
    )
