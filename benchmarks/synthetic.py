"""Any number of documents, spliced from real ones, with a vocabulary that keeps growing."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

ABSTRACTS = ("scifact", "nfcorpus")  # about 230 words each
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_COINED_PER_DOCUMENT = 3


def real_documents(data: Path, name: str) -> list[dict[str, str]]:
    with (data / "retrieval" / name / "corpus.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def real_queries(data: Path, name: str) -> list[str]:
    with (data / "retrieval" / name / "queries.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def spliced(
    data: Path, names: Sequence[str], count: int, seed: int = 0
) -> Iterator[dict[str, str]]:
    """Half of one document, half of another, and a few coined words of Zipf's distribution."""
    real = [item for name in names for item in real_documents(data, name)]
    rng = np.random.default_rng(seed)
    ranks = rng.zipf(1.15, (count, _COINED_PER_DOCUMENT))
    for number, (first, second) in enumerate(rng.integers(len(real), size=(count, 2))):
        start, end = real[first]["text"], real[second]["text"]
        start, end = start[: start.find(" ", len(start) // 2)], end[end.find(" ", len(end) // 2) :]
        coined = " ".join(map(_coined, ranks[number].tolist()))
        title = real[first].get("title", "")
        yield {"_id": f"{seed}-{number}", "title": title, "text": f"{start} {coined}{end}"}


def spliced_queries(real: Sequence[str], seed: int = 0) -> Iterator[str]:
    """The first half of one query and the second of another, so that hardly any comes twice."""
    rng, halves = np.random.default_rng(seed), [text.split() for text in real]
    while True:
        first, second = (halves[row] for row in rng.integers(len(halves), size=2))
        yield " ".join(first[: len(first) // 2] + second[len(second) // 2 :])


def _coined(rank: int) -> str:
    word = "x"
    while rank:
        rank, digit = divmod(rank, len(_SYLLABLES))
        word += _SYLLABLES[digit]
    return word


def saved(path: Path, documents: Iterator[dict[str, str]] | list[dict[str, str]]) -> Path:
    with path.open("w", encoding="utf-8") as lines:
        lines.writelines(f"{json.dumps(item)}\n" for item in documents)
    return path
