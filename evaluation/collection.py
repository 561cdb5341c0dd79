"""Reads judged queries: a folder in BEIR's layout, or one table with their texts."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from senserank.evaluation.judgments import Judgments, read_judgments
from senserank.evaluation.rated_queries import read_rated_queries
from senserank.indexer.readers.query_file import read_query_file
from senserank.semantics.errors import InputError

log = logging.getLogger(__name__)

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_TABLE_SUFFIXES = (".tsv", ".csv", ".txt", ".qrels", "")


class Unjudged(InputError):
    """There are queries, but no judgments."""


@dataclass(frozen=True)
class Collection:
    """A test collection, with only those queries that have a relevant document."""

    folder: Path  # or its one table
    split: str  # "" for a table
    queries: dict[str, str]
    judgments: Judgments

    @property
    def name(self) -> str:
        """The name of its folder or table."""
        return self.folder.resolve().name

    @property
    def corpus(self) -> Path:
        """The path of its file of documents."""
        if not self.split:
            raise InputError(f"{self.folder} has no documents; name an existing index with --index")
        return _member(self.folder, "corpus.jsonl")


def read_collection(folder: Path, split: str | None, usual_splits: Sequence[str]) -> Collection:
    """Read the queries and the judgments of `split`, or else of the first usual split there is."""
    if folder.is_file():
        return _read_table(folder, split)
    if not split and {"qrels", "queries.jsonl"} & _names_in(folder) == {"queries.jsonl"}:
        raise Unjudged(f"{folder} has no qrels")
    table = _split_file(_member(folder, "qrels"), split, usual_splits)
    judged = {key: grades for key, grades in read_judgments(table).items() if any(grades.values())}
    if not judged:
        raise InputError(f"{table} has no judgment with a grade above 0")
    query_file = _member(folder, "queries.jsonl")
    texts = read_queries(query_file)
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


def read_queries(path: Path) -> dict[str, str]:
    """Return the queries of a folder or a file by their ids. In a table, the text is the id."""
    if path.is_dir():
        path = _member(path, "queries.jsonl")
    if path.suffix.lower() in _JSON_SUFFIXES:
        texts, problems = read_query_file(path)
        for problem in problems:
            log.warning(f"Skipped {problem}")
        return texts
    if not (rated := read_rated_queries(path)):
        raise InputError(f"{path} has no query")
    return {text: text for text in rated}


def _read_table(path: Path, split: str | None) -> Collection:
    """Read one table of queries and their judgments."""
    if split:
        raise InputError(f"--split chooses among the files of a folder, and {path} is a file")
    rated = {} if path.suffix.lower() in _JSON_SUFFIXES else read_rated_queries(path)
    if not any(rated.values()):
        raise Unjudged(f"{path} has no columns of query text, document id and grade")
    if not (judged := {text: grades for text, grades in rated.items() if any(grades.values())}):
        raise InputError(f"{path} has no judgment with a grade above 0")
    if left_out := len(rated) - len(judged):
        log.warning(
            f"{left_out:,} of {len(rated):,} queries have no grade above 0 and are left out"
        )
    return Collection(path, "", {text: text for text in judged}, judged)


def _names_in(folder: Path) -> set[str]:
    return {path.name.lower() for path in _listing(folder)}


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
