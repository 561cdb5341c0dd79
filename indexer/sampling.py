"""A bounded sample in which every document has the same chance, wherever it stands."""

import heapq

from xxhash import xxh3_64_intdigest

from senserank.semantics.profiles import Sample, Text

MOST_DOCUMENTS = 20_000
MOST_CHARACTERS = 16_000_000
EXCERPT_CHARACTERS = 10_000


class Sampler:
    """Keeps the documents whose ids hash lowest. A later document replaces one of the same id."""

    def __init__(self) -> None:
        self._kept: dict[int, tuple[Text, int]] = {}
        self._highest_first: list[int] = []
        self._characters = 0
        self._ceiling: int | None = None

    def offer(self, document_id: str, text: Text) -> None:
        key = xxh3_64_intdigest(document_id.encode())
        if not _size(text) or (self._ceiling is not None and key >= self._ceiling):
            return
        if key in self._kept:
            self._characters -= _size(self._kept[key][0])
        else:
            heapq.heappush(self._highest_first, -key)
        excerpt = Text(*(part[:EXCERPT_CHARACTERS] for part in text))
        self._kept[key] = excerpt, _size(text)
        self._characters += _size(excerpt)
        while len(self._kept) > MOST_DOCUMENTS or self._characters > MOST_CHARACTERS:
            self._ceiling = -heapq.heappop(self._highest_first)
            self._characters -= _size(self._kept.pop(self._ceiling)[0])

    def sample(self) -> Sample:
        kept = [self._kept[key] for key in sorted(self._kept)]
        return Sample(
            texts=[excerpt for excerpt, _ in kept],
            is_full=self._ceiling is not None,
            length_scale=sum(size for _, size in kept) / max(self._characters, 1),
        )


def _size(text: Text) -> int:
    return len(text.prominent) + len(text.body)
