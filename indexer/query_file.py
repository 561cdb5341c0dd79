"""A JSON Lines file of queries, each with `_id` and `text`."""

from pathlib import Path

from senserank.indexer.json_lines import (
    LINE_ERRORS,
    Line,
    Problem,
    id_from,
    member_named,
    open_text,
    read_lines,
    reason_for,
)
from senserank.mappings.fields import Fields
from senserank.semantics.errors import InputError

_TEXT = Fields(("text",), ())


def read_query_file(path: Path) -> tuple[dict[str, str], list[Problem]]:
    """The text of each query by id, and the lines that are no query."""
    queries: dict[str, str] = {}
    problems: list[Problem] = []
    with open_text(path) as stream:
        for line in read_lines(stream, f"{path}, line "):
            if isinstance(line, Problem):
                problems.append(line)
                continue
            try:
                _add(line, queries)
            except LINE_ERRORS as error:
                problems.append(Problem(line.place, reason_for(error)))
    if not queries:
        raise InputError(f"no line is a query; {problems[0]}" if problems else f"{path} is empty")
    return queries, problems


def _add(line: Line, queries: dict[str, str]) -> None:
    key = member_named(line.members, "_id")
    query_id = None if key is None else id_from(line.members[key])
    if query_id is None or not _TEXT.any_in(line.members):
        raise InputError(f"a query needs _id and text; this has {', '.join(line.members)}")
    if query_id in queries:
        raise InputError(f"an earlier query has the id {query_id!r}")
    queries[query_id] = _TEXT.text_of(line.members).body
