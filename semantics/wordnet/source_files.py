"""Reading WordNet's synsets with NLTK.

NLTK is slow to import and unsafe under threads, so only compiling and evaluation import this.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nltk
from nltk.corpus.reader import WordNetCorpusReader

from senserank.semantics.wordnet.entries import FILE_SUFFIX, sense_id


@dataclass(frozen=True, slots=True)
class Synset:
    """One sense: the lemmas that express it, its links to other senses, and its gloss."""

    sense_id: str
    lemmas: list[str]
    pointers: list[tuple[str, str]]  # the relation's symbol, and the other sense's ID
    definition: str
    examples: str


class _Reader(WordNetCorpusReader):  # type: ignore[misc]
    """NLTK's reader, needing no data outside its folder, and keeping each gloss as written."""

    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the mapping to other versions, for which NLTK would load its own WordNet."""

    def _synset_from_pos_and_line(self, pos: str, line: str) -> Any:
        # NLTK's `definition()` keeps the authors of the quotations: "pleasing; ; - Thackeray".
        synset = super()._synset_from_pos_and_line(pos, line)
        synset.gloss = line.partition("|")[2].rstrip("\r\n")
        return synset


@contextmanager
def nltk_root(folder: Path) -> Iterator[Any]:
    """Give a folder as the root for one of NLTK's readers, which read only on NLTK's data path."""
    path = str(folder.resolve())
    nltk.data.path.append(path)
    try:
        yield nltk.data.FileSystemPathPointer(path)
    finally:
        nltk.data.path.remove(path)


def read_synsets(folder: Path) -> list[Synset]:
    """Read all of WordNet's synsets: nouns, verbs, adjectives, and then adverbs."""
    with nltk_root(folder) as root, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        reader = _Reader(root, omw_reader=None)
        return [_converted(synset) for pos in FILE_SUFFIX for synset in reader.all_synsets(pos)]


def _converted(synset: Any) -> Synset:
    """Copy what we need from NLTK's synset. A link from one of its lemmas counts as its own."""
    # NLTK has a method for most relations, but none that lists them all.
    relations = [
        *synset._pointers.items(),
        *((symbol, targets) for (_, symbol), targets in synset._lemma_pointers.items()),
    ]
    definition, _, examples = synset.gloss.partition('; "')
    return Synset(
        sense_id=sense_id(synset.offset(), synset.pos()),
        lemmas=[name.replace("_", " ") for name in synset.lemma_names()],
        pointers=[
            (symbol, sense_id(offset, pos))
            for symbol, targets in relations
            for pos, offset, *_ in targets
        ],
        definition=definition.strip(" ;"),
        examples=examples,
    )
