"""Reads one table of query text, document id and grade, as Quepid exports it; or only queries."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from senserank.evaluation.judgments import (
    MAX_GRADE,
    MAX_TITLE_LINES,
    Judgments,
    add_judgment,
    plain_heading,
    read_grade,
)
from senserank.indexer.readers.text_stream import check_utf_8, open_text
from senserank.semantics.errors import InputError

_SEPARATORS = ",\t;|"
# The usual names of each column, those that leave the least doubt first.
_QUERY = ("querytext|querystring", "query|queries|q|question|search(term|query)?s?|keywords?|text")
_DOCUMENT = ("(doc|document|corpus)id", "(product|item)?id|doc|document|sku")
_GRADE = ("rating|grade|judge?ment|relevanc[ey]|rel|label", "score")
_KEPT_AS_TEXT = re.compile(r"\A'(?=[=+\-@\t\r])")  # the apostrophe that keeps a cell from running


class _Layout(NamedTuple):
    """How a table is written."""

    start: int  # the number of lines above its rows
    separator: str
    columns: tuple[int, ...]  # of the query; and of the document and the grade, if it has both


def read_rated_queries(path: Path) -> Judgments:
    """Return the grades of each query's documents, by its text. A query may have none.

    A bad row raises InputError, since leaving it out would change the figures.
    """
    with open_text(path) as stream:
        lines = list(stream)
    for number, line in enumerate(lines, 1):
        check_utf_8(line, f"{path}, line {number}")
    layout = _layout(lines)
    if layout is None:  # a query on each line
        return {query: {} for line in lines if (query := " ".join(line.split()))}
    judgments: Judgments = {}
    for number, (query, *rest) in _rows(lines, layout, path):
        document, written = rest or ("", "")
        grade = read_grade(written)
        if not query or (written and (grade is None or not document)):
            raise InputError(
                f"{path}, line {number}: expected a query, a document id and a whole number up to "
                f"{MAX_GRADE}"
            )
        judgments.setdefault(query, {})
        if grade is not None:  # Quepid also lists the hits that nobody has rated
            add_judgment(judgments, query, document, grade, f"{path}, line {number}")
    return judgments


def _rows(lines: list[str], layout: _Layout, path: Path) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the wanted cells of each row that has any."""
    reader = csv.reader(lines[layout.start :], delimiter=layout.separator, skipinitialspace=True)
    try:
        for cells in reader:
            wanted = [cells[at].strip() if at < len(cells) else "" for at in layout.columns]
            if len(layout.columns) > 1 and _named_columns(cells) == layout.columns:
                continue  # joined files repeat their header
            if any(wanted):
                yield layout.start + reader.line_num, [_KEPT_AS_TEXT.sub("", c) for c in wanted]
    except csv.Error as error:
        raise InputError(f"{path}, line {layout.start + reader.line_num}: {error}") from None


def _layout(lines: list[str]) -> _Layout | None:
    """Work out the layout from a header, or else from a first row of three cells."""
    first = [at for at, line in enumerate(lines) if line.strip(_SEPARATORS + ' "\r\n')]
    readings = [
        (
            at,
            separator,
            next(csv.reader([lines[at][: csv.field_size_limit()]], delimiter=separator)),
        )
        for at in first[:MAX_TITLE_LINES]
        for separator in _SEPARATORS
    ]
    headers = [(at, sep, cells, _named_columns(cells)) for at, sep, cells in readings]
    for at, separator, _, columns in headers:
        if len(columns) > 1:
            return _Layout(at + 1, separator, columns)
    for at, separator, cells, columns in headers:
        if columns and len(cells) > 1:
            return _Layout(at + 1, separator, columns)
    for at, separator, cells in readings[: len(_SEPARATORS)]:
        if len(cells) == 3 and read_grade(cells[-1]) is not None:
            return _Layout(at, separator, (0, 1, 2))
    if headers and headers[0][3]:  # one column, so that any separator is part of a query
        return _Layout(headers[0][0] + 1, "\x1f", (0,))
    return None


def _named_columns(cells: list[str]) -> tuple[int, ...]:
    """Return the positions of the three columns in a header, else of the query's, else none."""
    names = list(map(plain_heading, cells))
    found = [
        next((at for kind in kinds for at, n in enumerate(names) if re.fullmatch(kind, n)), -1)
        for kinds in (_QUERY, _DOCUMENT, _GRADE)
    ]
    return tuple(found) if min(found) >= 0 else tuple(found[:1]) if found[0] >= 0 else ()
