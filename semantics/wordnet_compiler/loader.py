"""Loading WordNet from the cache, which is filled on first use."""

import logging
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

log = logging.getLogger(__name__)

_COMPILER_VERSION = 5  # raise it whenever compiling gives other arrays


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
        from senserank.semantics.wordnet_compiler.download import obtain_files

        files = obtain_files()
        with written_whole(folder) as draft:
            draft.mkdir()
            for name, content in files.items():
                (draft / name).write_bytes(content)
    return folder


def _compile_into(compiled: Path, files: Path) -> None:
    from senserank.semantics.wordnet_compiler.compiler import compile_wordnet

    log.info("Compiling WordNet (once, half a minute)")
    with written_whole(compiled) as draft:
        draft.mkdir()
        for name, array in named_arrays(compile_wordnet(files)):
            np.save(draft / f"{name}.npy", array)
