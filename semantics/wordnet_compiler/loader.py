"""Loading WordNet from the cache, which is filled on first use."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from filelock import FileLock

from senserank.semantics.storage import (
    cache_folder,
    from_arrays,
    map_array,
    named_arrays,
    written_whole,
)
from senserank.semantics.wordnet.database import WordNet
from senserank.semantics.wordnet.entries import (
    ENTRIES_FILE,
    WORDNET_FILES,
    WordNetEntry,
    read_entries,
)

log = logging.getLogger(__name__)

_COMPILER_VERSION = 6  # raise it whenever compiling gives other arrays


def load_wordnet() -> WordNet:
    """Memory-map WordNet, after downloading and compiling it on first use."""
    cache = cache_folder("wordnet-3.0")
    compiled = cache / f"arrays-{_COMPILER_VERSION}"
    if not compiled.exists():
        with FileLock(cache / "lock"):
            if not compiled.exists():
                _compile_into(compiled, source_folder())
    return from_arrays(WordNet, lambda name: map_array(compiled / f"{name}.npy"))


def load_entries() -> list[WordNetEntry]:
    """Read WordNet's entries, after downloading them on first use."""
    return read_entries(source_folder([ENTRIES_FILE]))


def source_folder(needed: Sequence[str] = WORDNET_FILES) -> Path:
    """Return the folder of WordNet's and SemCor's files, filling it if it lacks a needed one."""
    folder = cache_folder("wordnet-3.0") / "sources"
    if all((folder / name).exists() for name in needed):
        return folder

    from senserank.semantics.wordnet_compiler.download import obtain_files  # imports NLTK

    files = obtain_files()
    folder.mkdir(exist_ok=True)
    # WordNet's files come last, so that a folder that has them has SemCor's too.
    for name in sorted(files, key=lambda name: name in WORDNET_FILES):
        with written_whole(folder / name) as draft:
            draft.write_bytes(files[name])
    return folder


def _compile_into(compiled: Path, files: Path) -> None:
    """Compile the source files, and save the arrays in a new folder."""
    from senserank.semantics.wordnet_compiler.compiler import compile_wordnet  # imports NLTK

    log.info("Compiling WordNet (once, about a minute)")
    with written_whole(compiled) as draft:
        draft.mkdir()
        for name, array in named_arrays(compile_wordnet(files)):
            np.save(draft / f"{name}.npy", array)
