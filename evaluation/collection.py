"""Reads a folder in BEIR's layout: corpus.jsonl, queries.jsonl and qrels/SPLIT.tsv."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from senserank.evaluation.judgments import Judgments, read_judgments
from senserank.indexer.readers.query_file import read_query_file
from senserank.semantics.errors import InputError

log = logging.getLogger(__name__)

_TABLE_SUFFIXES = (".tsv", ".csv", ".txt", ".qrels", "")


@dataclass(frozen=True)
class Collection:
    """A test collection, with only those queries that have a relevant document."""

    folder: Path
    split: str
    queries: dict[str, str]
    judgments: Judgments

    @property
    def name(self) -> str:
        """The name of its folder."""
        return self.folder.resolve().name

    @property
    def corpus(self) -> Path:
        """The path of its file of documents."""
        return _member(self.folder, "corpus.jsonl")


def read_collection(folder: Path, split: str | None, usual_splits: Sequence[str]) -> Collection:
    """Read the queries and the judgments of `split`, or else of the first usual split there is."""
    table = _split_file(_member(folder, "qrels"), split, usual_splits)
    judged = {key: grades for key, grades in read_judgments(table).items() if any(grades.values())}
    if not judged:
        raise InputError(f"{table} has no judgment with a grade above 0")
    query_file = _member(folder, "queries.jsonl")
    texts, problems = read_query_file(query_file)
    for problem in problems:
        log.warning(f"Skipped {problem}")
    queries = {key: text for key, text in texts.items() if key in judged}
    if not queries:
        raise InputError(
            f"no query id of {table}, such as {next(iter(judged))!r}, is in {query_file}"
        )
    if missing := judged.keys() - queries.keys():
        log.warning(
            f"{len(missing):,} of {len(judged):,} judged queries, such as {min(missing)!r}, are "
            f"not in {query_file} and are left out"
        )
    return Collection(folder, table.stem, queries, {key: judged[key] for key in queries})


def _listing(folder: Path) -> list[Path]:
    """List a folder in order, without its hidden files."""
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}") from error


def _member(folder: Path, name: str) -> Path:
    """Find the file or folder that has this name in any letter case."""
    found = [path for path in _listing(folder) if path.name.lower() == name]
    if not found:
        raise InputError(
            f"{folder} has no {name}; a collection has corpus.jsonl, queries.jsonl and "
            "qrels/test.tsv"
        )
    return folder / name if folder / name in found else found[0]


def _split_file(folder: Path, split: str | None, usual_splits: Sequence[str]) -> Path:
    """Choose the file of judgments: that of `split`, else of a usual split, else the only one."""
    files = [path for path in _listing(folder) if path.suffix.lower() in _TABLE_SUFFIXES]
    for name in [split.lower()] if split else usual_splits:
        found = [path for path in files if name in (path.stem.lower(), path.name.lower())]
        if len(found) == 1:
            return found[0]
        if found:
            break
    if len(files) == 1 and not split:
        return files[0]
    names = ", ".join(path.name for path in files) or "nothing"
    raise InputError(f"{folder} holds {names}; name one file of judgments with --split")
