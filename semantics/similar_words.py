"""The words of a corpus that general knowledge puts near a given word."""

from functools import lru_cache

from senserank.semantics.arrays import Strings
from senserank.semantics.word_vectors import WordVectors

_MAX_CACHED = 20_000


class SimilarWords:
    """Looks words up, and remembers them, since each look-up reads every term's vector."""

    def __init__(self, vectors: WordVectors, spellings: Strings) -> None:
        self._vectors, self._spellings = vectors, spellings
        self.of = lru_cache(_MAX_CACHED)(self._look_up)

    def _look_up(self, word: str) -> dict[int, float]:
        """Return the cosine of each similar term."""
        terms, cosines = self._vectors.nearest(word)
        pairs = zip(terms.tolist(), cosines.tolist(), strict=True)
        return {t: cosine for t, cosine in pairs if not _share_a_syllable(word, self._spellings[t])}


def _share_a_syllable(first: str, second: str) -> bool:
    """Tell whether two words' vectors may be alike only for a token, as "car" and "carries" are."""
    first, second = first.lower(), second.lower()
    return first[:3] == second[:3] and first[:5] != second[:5]
