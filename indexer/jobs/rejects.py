"""Accounting for the documents that a job could not store."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import gettempdir, mkstemp
from typing import BinaryIO

import msgspec

from senserank.engine import wire
from senserank.indexer.readers.records import Problem

log = logging.getLogger(__name__)

MAX_KEPT = 1000


class Rejects:
    """Counts, logs and saves the documents that a job could not store.

    `place` is a file to write, or a folder in which to make one at the first rejection.
    """

    def __init__(self, index: str, place: Path | None) -> None:
        self._index, self._folder = index, place if place and place.is_dir() else None
        self.path: Path | None = None
        self._file: BinaryIO | None = None
        self.count = 0
        self.first: list[Problem] = []  # without their content
        if place and not self._folder:  # now, so that an earlier run's lines don't stay
            self.path, self._file = place, place.open("wb")

    @property
    def written_to(self) -> str | None:
        """The path of the file, if any document was rejected into one."""
        return str(self.path) if self.count and self.path else None

    def add(self, problem: Problem) -> None:
        """Record one rejected document."""
        log.warning("%s", problem)
        self.count += 1
        if len(self.first) < MAX_KEPT:
            self.first.append(replace(problem, content=None))
        if self._file is None and self._folder is not None:
            folder = self._folder if os.access(self._folder, os.W_OK) else gettempdir()
            handle, name = mkstemp(".jsonl", f"senserank-rejected-{self._index[:100]}-", folder)
            self.path, self._file = Path(name), os.fdopen(handle, "wb")
        if self._file is not None:
            self._file.write(_line(problem))
            self._file.flush()

    def close(self) -> None:
        """Close the file, if there is one."""
        if self._file is not None:
            self._file.close()


@contextmanager
def open_rejects(index: str, place: Path | None) -> Iterator[Rejects]:
    """Give the rejects of one job, and close their file at its end."""
    rejects = Rejects(index, place)
    try:
        yield rejects
    finally:
        rejects.close()


def _line(problem: Problem) -> bytes:
    """Encode a rejected document as one line of the rejects file."""

    def exact(value: object) -> object:
        """Only the standard library can escape bytes that weren't UTF-8."""
        return msgspec.Raw(json.dumps(value)) if isinstance(value, str) else value

    entry = {"place": problem.place, "id": problem.id, "reason": problem.reason}
    content = problem.content
    if isinstance(content, str):
        entry["text"] = content
    line: dict[str, object] = {key: exact(value) for key, value in entry.items() if value}
    if content is not None and not isinstance(content, str):
        line["document"] = {
            key.encode(errors="replace").decode(): exact(value) for key, value in content.items()
        }
    return wire.encode(line) + b"\n"
