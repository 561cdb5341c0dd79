"""WordNet as read-only arrays, and the cache that holds them."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from senserank.semantics.arrays import Flags, Ints, Strings
from senserank.semantics.evidence import Evidence
from senserank.semantics.grammar import Grammar
from senserank.semantics.lexicon import Lexicon
from senserank.semantics.storage import (
    cache_folder,
    from_arrays,
    map_array,
    named_arrays,
    written_whole,
)

log = logging.getLogger(__name__)

_COMPILER_VERSION = 5  # raise it whenever compiling gives other arrays


@dataclass(frozen=True)
class Senses:
    """One row for each synset. Elsewhere a sense is its row number."""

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
    lexicon: Lexicon
    senses: Senses
    definition_evidence: Evidence
    definition_uses: Ints  # per term of `definition_evidence`: how general a word it is
    grammar: Grammar
    cues: Ints  # int8; learnt from SemCor
    license: Strings  # Princeton asks that its notice go with every copy


def load_wordnet() -> WordNet:
    """Memory-map WordNet, after downloading and compiling it on first use."""
    cache = cache_folder("wordnet-3.0")
    compiled = cache / f"arrays-{_COMPILER_VERSION}"
    if not compiled.exists():
        with FileLock(cache / "lock"):
            if not compiled.exists():
                _compile_into(compiled, source_folder())
    return from_arrays(WordNet, lambda name: map_array(compiled / f"{name}.npy"))


def source_folder() -> Path:
    """WordNet's and SemCor's files, obtained on first use."""
    folder = cache_folder("wordnet-3.0") / "sources"
    if not folder.exists():
        from senserank.semantics.wordnet.download import obtain_files

        files = obtain_files()
        with written_whole(folder) as draft:
            draft.mkdir()
            for name, content in files.items():
                (draft / name).write_bytes(content)
    return folder


def _compile_into(compiled: Path, files: Path) -> None:
    from senserank.semantics.wordnet.compiler import compile_wordnet

    log.info("Compiling WordNet (once, half a minute)")
    with written_whole(compiled) as draft:
        draft.mkdir()
        for name, array in named_arrays(compile_wordnet(files)):
            np.save(draft / f"{name}.npy", array)
