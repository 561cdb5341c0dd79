"""Obtaining WordNet 3.0's files: NLTK's local data, then its downloader, then conda-forge."""

import asyncio
import contextlib
import logging
import socket
import zipfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import nltk
from rattler import Client, Gateway
from rattler.package_streaming import PackageArchive

from senserank.semantics.errors import WordNetError
from senserank.semantics.wordnet.files import FILE_NAMES

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 20


def obtain_files() -> dict[str, bytes]:
    """The content of each file that we read, by name."""
    return files_in_nltk_data(nltk.data.path) or _from_nltk_downloader() or _from_conda_forge()


def files_in_nltk_data(folders: Iterable[str]) -> dict[str, bytes]:
    for folder in folders:
        archive = Path(folder, "corpora", "wordnet.zip")
        root = zipfile.Path(archive) if archive.is_file() else archive.parent
        with contextlib.suppress(FileNotFoundError, PermissionError):
            files = {name: (root / "wordnet" / name).read_bytes() for name in FILE_NAMES}
            if b"WordNet 3.0" in files["LICENSE"]:  # other versions have other offsets
                return files
    return {}


def _from_nltk_downloader() -> dict[str, bytes]:
    log.info("Downloading WordNet 3.0 (once)")
    previous = socket.getdefaulttimeout()
    socket.setdefaulttimeout(_TIMEOUT_SECONDS)  # NLTK sets none, and a firewall may never answer
    try:
        with TemporaryDirectory() as folder:
            messages = nltk.downloader.Downloader().incr_download("wordnet", folder)
            failed = any(isinstance(item, nltk.downloader.ErrorMessage) for item in messages)
            return {} if failed else files_in_nltk_data([folder])
    except OSError:
        return {}
    finally:
        socket.setdefaulttimeout(previous)


def _from_conda_forge() -> dict[str, bytes]:
    log.info("NLTK's server is out of reach: reading conda-forge's nltk_data (500 MB, a minute)")

    async def read() -> dict[str, bytes]:
        # Built only for Linux, but it holds nothing but data.
        found = await Gateway().query(
            ["conda-forge"], ["linux-64"], ["nltk_data ==2022.05.27"], recursive=False
        )
        archive = await PackageArchive.from_url(Client(), found[0][0].url)
        paths = {name: f"lib/nltk_data/corpora/wordnet/{name}" for name in FILE_NAMES}
        contents = await archive.read_files(paths.values())
        return {name: content for name, path in paths.items() if (content := contents[path])}

    try:
        with ThreadPoolExecutor(1) as thread:  # the caller's may run an event loop, as notebooks do
            return thread.submit(asyncio.run, read()).result()
    except Exception as error:  # rattler's errors have no common base
        raise WordNetError(
            f"cannot download WordNet 3.0 from NLTK or conda-forge ({error}); without a network, "
            "set NLTK_DATA to a folder that holds corpora/wordnet.zip"
        ) from error
