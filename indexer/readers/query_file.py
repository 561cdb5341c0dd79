"""Reads a file of queries, each with `_id` and `text`."""

from pathlib import Path

from senserank.indexer.readers.corpus import open_corpus
from senserank.indexer.readers.records import Problem, ReadOptions
from senserank.mappings.fields import Fields
from senserank.semantics.errors import InputError

_TEXT = Fields(("text",), ())


def read_query_file(path: Path) -> tuple[dict[str, str], list[Problem]]:
    """Return the text of each query by its id, and a problem for each line that is no query."""
    queries: dict[str, str] = {}
    problems: list[Problem] = []
    with open_corpus(path) as corpus:
        for item in corpus.read(ReadOptions(_TEXT.names)):
            if isinstance(item, Problem):
                problems += [] if item.is_left_out else [item]
            elif not item.has_own_id or not _TEXT.any_in(item.source):
                found = ", ".join(["_id", *item.source] if item.has_own_id else item.source)
                problems.append(
                    Problem(item.place, f"a query needs _id and text; this has {found}")
                )
            elif item.id in queries:
                problems.append(Problem(item.place, f"an earlier query has the id {item.id!r}"))
            else:
                queries[item.id] = _TEXT.text_of(item.source).body
    if not queries:
        raise InputError(f"no line is a query; {problems[0]}" if problems else f"{path} is empty")
    return queries, problems
