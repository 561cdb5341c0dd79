"""WordNet as read-only arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from senserank.semantics.analysis.lexicon import Lexicon
from senserank.semantics.arrays import Flags, Floats, Ints, Strings
from senserank.semantics.wordnet.categories import Categories
from senserank.semantics.wordnet.evidence import Evidence
from senserank.semantics.wordnet.grammar import Grammar


@dataclass(frozen=True)
class Senses:
    """WordNet's synsets, one in each row. Elsewhere a sense is its row number."""

    ids: NDArray[np.bytes_]  # offset and part of speech, such as "02958343-n"
    names: Strings  # its lemmas
    definitions: Strings
    hypernym_offsets: Ints
    hypernyms: Ints
    link_offsets: Ints
    links: Ints  # by any relation
    link_is_antonym: Flags
    depths: Ints  # the shortest path to a root
    vectors: Ints  # int8

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True)
class WordNet:
    """All that is compiled from WordNet and SemCor, the same for every corpus."""

    lexicon: Lexicon
    senses: Senses
    definition_evidence: Evidence
    definition_uses: Ints  # per term of `definition_evidence`: how general a word it is
    grammar: Grammar
    cues: Ints  # int8; learnt from SemCor
    categories: Categories  # analysis 1 has none, and no biases
    entry_biases: Floats  # added to the log priors
    consensus_weight: float  # of the senses that win at a word's other mentions
    max_deficit: float  # a candidate this far behind on its cues is not tested against its context
    license: Strings  # Princeton asks that its notice go with every copy

    @property
    def edition(self) -> int:
        """Tells it from one that another release compiled, so that models can share caches."""
        return len(self.lexicon.form_keys)
