"""Obtaining WordNet 3.0 and SemCor: NLTK's local data, then its downloader, then conda-forge."""

import contextlib
import logging
import socket
import zipfile
from collections.abc import Iterable, Iterator
from importlib.resources.abc import Traversable
from pathlib import Path
from tempfile import TemporaryDirectory

import nltk
from rattler import Client, Gateway
from rattler.package_streaming import PackageArchive

from senserank.semantics.coroutines import run_to_end
from senserank.semantics.errors import WordNetError
from senserank.semantics.wordnet.entries import WORDNET_FILES

log = logging.getLogger(__name__)

_CORPORA = ("wordnet", "semcor")
_SEMCOR_FILE_COUNT = 352
_FILE_COUNT = len(WORDNET_FILES) + _SEMCOR_FILE_COUNT
_TIMEOUT_SECONDS = 20
_CHANNEL = "conda-forge"


def obtain_files() -> dict[str, bytes]:
    """Return the content of each file that we read, by name, from the first source that has all."""
    return files_in_nltk_data(nltk.data.path) or _from_nltk_downloader() or _from_conda_forge()


def files_in_nltk_data(folders: Iterable[str]) -> dict[str, bytes]:
    """Return the files from the first NLTK data folder that has them all, or else none."""
    for folder in folders:
        with contextlib.suppress(OSError, ValueError):
            files = {
                path.name: path.read_bytes()
                for corpus in _CORPORA
                for path in _files_below(_corpus_folder(folder, corpus))
                if _is_wanted(corpus, path.name)
            }
            # Other versions have other offsets.
            if len(files) == _FILE_COUNT and b"WordNet 3.0" in files["LICENSE"]:
                return files
    return {}


def _is_wanted(corpus: str, name: str) -> bool:
    return name in WORDNET_FILES if corpus == "wordnet" else name.startswith("br-")


def _corpus_folder(nltk_data: str, corpus: str) -> Traversable:
    """Return a corpus's folder, which may be inside a zip file."""
    archive = Path(nltk_data, "corpora", f"{corpus}.zip")
    return (zipfile.Path(archive) if archive.is_file() else archive.parent) / corpus


def _files_below(folder: Traversable) -> Iterator[Traversable]:
    for path in folder.iterdir():
        yield from _files_below(path) if path.is_dir() else [path]


def _from_nltk_downloader() -> dict[str, bytes]:
    """Download the files from NLTK's server. Return none if that fails."""
    log.info("Downloading WordNet 3.0 and SemCor (once)")
    previous = socket.getdefaulttimeout()
    socket.setdefaulttimeout(_TIMEOUT_SECONDS)  # NLTK sets none, and a firewall may never answer
    try:
        with TemporaryDirectory() as folder:
            downloader = nltk.downloader.Downloader()
            messages = (m for corpus in _CORPORA for m in downloader.incr_download(corpus, folder))
            failed = any(isinstance(item, nltk.downloader.ErrorMessage) for item in messages)
            return {} if failed else files_in_nltk_data([folder])
    except OSError:
        return {}
    finally:
        socket.setdefaulttimeout(previous)


def _from_conda_forge() -> dict[str, bytes]:
    """Stream the files out of conda-forge's `nltk_data` package."""
    log.info("NLTK's server is out of reach: reading conda-forge's nltk_data (500 MB, a minute)")

    async def read() -> dict[str, bytes]:
        # Built only for Linux, but it holds nothing but data.
        found = await Gateway().query(
            [_CHANNEL], ["linux-64"], ["nltk_data ==2022.05.27"], recursive=False
        )
        archive = await PackageArchive.from_url(Client(), found[0][0].url)
        files = {}
        async for entry in archive.stream("pkg"):
            corpus, *parts = entry.name.removeprefix("lib/nltk_data/corpora/").split("/")
            if corpus in _CORPORA and parts and _is_wanted(corpus, parts[-1]):
                files[parts[-1]] = await entry.read()
            if len(files) == _FILE_COUNT:
                return files
        raise WordNetError("the package lacks some files")

    try:
        return run_to_end(read())
    except Exception as error:  # rattler's errors have no common base
        raise WordNetError(
            f"cannot download WordNet 3.0 from NLTK or conda-forge ({error}); without a network, "
            "set NLTK_DATA to a folder that holds corpora/wordnet.zip and corpora/semcor.zip"
        ) from error
