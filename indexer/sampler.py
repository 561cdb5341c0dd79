"""A bounded sample in which every document has the same chance, wherever it stands."""

import heapq

from xxhash import xxh3_64_intdigest

from senserank.semantics.profiles import Sample, Text

MAX_DOCUMENTS = 20_000
MAX_CHARACTERS = 16_000_000
EXCERPT_CHARACTERS = 10_000


class Sampler:
    """Keeps the documents whose ids hash lowest. A later document replaces one of the same id."""

    def __init__(self) -> None:
        self._kept: dict[int, tuple[Text, int]] = {}
        self._highest_first: list[int] = []
        self._characters = 0
        self._ceiling: int | None = None
        self.is_partial = False  # it is offered only a part of the corpus

    def wants(self, document_id: str) -> bool:
        """Whether a document could still enter the sample, so that its text is worth reading."""
        return self._ceiling is None or xxh3_64_intdigest(document_id.encode()) < self._ceiling

    def offer(self, document_id: str, text: Text) -> None:
        """Add a document, and drop others if the sample has grown too large."""
        key = xxh3_64_intdigest(document_id.encode())
        if not text.size or not self.wants(document_id):
            return
        if key in self._kept:
            self._characters -= self._kept[key][0].size
        else:
            heapq.heappush(self._highest_first, -key)
        excerpt = Text(*(part[:EXCERPT_CHARACTERS] for part in text))
        self._kept[key] = excerpt, text.size
        self._characters += excerpt.size
        while len(self._kept) > MAX_DOCUMENTS or self._characters > MAX_CHARACTERS:
            self._ceiling = -heapq.heappop(self._highest_first)
            self._characters -= self._kept.pop(self._ceiling)[0].size

    def sample(self) -> Sample:
        """Return the kept texts, in random order."""
        kept = [self._kept[key] for key in sorted(self._kept)]
        return Sample(
            texts=[excerpt for excerpt, _ in kept],
            is_full=self.is_partial or self._ceiling is not None,
            length_scale=sum(size for _, size in kept) / max(self._characters, 1),
        )
