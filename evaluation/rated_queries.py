"""Reads one table of query text, document id and grade, as Quepid exports it; or only queries."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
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
_QUERY = (
    "querytext|querystring",
    "query|queries|q|question|search(term|query)?s?|keywords?|terms?|text",
)
_DOCUMENT = ("(doc|document|corpus)id", "(product|item)?id|doc|document|sku")
_GRADE = ("rating|grade|judge?ment|relevanc[ey]|rel|label", "score")
_NO_JUDGE = "|rank|pos(ition)?|clicks?|count|title|name|url"
_NO_SEPARATOR = ""
_MAX_HEADER = 10_000  # characters
_GRADE_CELL = re.compile(r"\s*-?\d+([.,]\d+)?\s*")
_DECIMALS = re.compile(r"(?<=\d)[.,]\d+\Z")
_KEPT_AS_TEXT = re.compile(r"\A'(?=[=+\-@\t\r])")  # the apostrophe that keeps a cell from running


class _Layout(NamedTuple):
    """How a table is written."""

    start: int  # the number of lines above its rows
    separator: str
    columns: tuple[int, ...]  # of the query; and of the document and the grades, if it has both


def read_rated_queries(path: Path) -> Judgments:
    """Return the grades of each query's documents, by its text. A query may have none.

    A bad row raises InputError, since leaving it out would change the figures.
    """
    with open_text(path) as stream:
        lines = list(stream)
    for number, line in enumerate(lines, 1):
        check_utf_8(line, f"{path}, line {number}")
    layout = _layout(lines, is_table=path.suffix.lower() in (".csv", ".tsv"))
    if layout.separator == _NO_SEPARATOR:  # a query on each line
        return {query: {} for line in lines[layout.start :] if (query := _unquoted(line))}
    judgments: Judgments = {}
    for number, (query, *rest) in _rows(lines, layout, path):
        document, *written = rest or [""]
        grades = [read_grade(_DECIMALS.sub("", cell)) for cell in written if cell]
        if not query or (grades and (None in grades or not document)):
            raise InputError(
                f"{path}, line {number}: expected a query, a document id and a grade up to "
                f"{MAX_GRADE}"
            )
        judgments.setdefault(query, {})
        if grades:  # Quepid also lists the hits that nobody has rated
            mean = fmean(max(float(cell.replace(",", ".")), 0) for cell in written if cell)
            add_judgment(judgments, query, document, int(mean + 0.5), f"{path}, line {number}")
    return judgments


def _unquoted(line: str) -> str:
    """Return a line's words, without the quotation marks that a spreadsheet puts around a comma."""
    words = " ".join(line.split())
    is_cell = len(words) > 1 and words[0] == words[-1] == '"' and ("," in words or '""' in words)
    return words[1:-1].replace('""', '"') if is_cell else words


def _rows(lines: list[str], layout: _Layout, path: Path) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the wanted cells of each row that has any."""
    reader = csv.reader(
        lines[layout.start :], delimiter=layout.separator, skipinitialspace=True, strict=True
    )
    try:
        for cells in reader:
            wanted = [cells[at].strip() if at < len(cells) else "" for at in layout.columns]
            if len(layout.columns) > 1 and _named_columns(cells) == layout.columns:
                continue  # joined files repeat their header
            if any(wanted):
                yield layout.start + reader.line_num, [_KEPT_AS_TEXT.sub("", c) for c in wanted]
    except csv.Error as error:
        raise InputError(f"{path}, line {layout.start + reader.line_num}: {error}") from None


def _layout(lines: list[str], *, is_table: bool) -> _Layout:
    """Work out the layout from a header, or else from first rows that have three cells."""
    first = [at for at, line in enumerate(lines) if line.strip(_SEPARATORS + ' "\r\n')]
    first = first[:MAX_TITLE_LINES]
    rows = {
        (at, separator): next(csv.reader([lines[at][:_MAX_HEADER]], delimiter=separator))
        for at in first
        for separator in _SEPARATORS
    }
    headers = {place: _named_columns(cells) for place, cells in rows.items()}
    for (at, separator), columns in headers.items():
        if len(columns) > 1:
            return _Layout(at + 1, separator, columns)
    for separator in _SEPARATORS:
        widths = [len(rows[at, separator]) for at in first]
        for place, at in enumerate(first if is_table else first[:1]):
            is_widest = widths[place] > max(widths[:place], default=1)
            if headers[at, separator] and is_widest and min(widths[place:]) > 1:
                return _Layout(at + 1, separator, headers[at, separator])
        graded = [
            c for at in first if len(c := rows[at, separator]) == 3 and _GRADE_CELL.fullmatch(c[2])
        ]
        if 2 * len(graded) > len(first):
            return _Layout(first[0], separator, (0, 1, 2))
    has_header = bool(first) and bool(_named_columns([lines[first[0]]]))
    return _Layout(first[0] + 1 if has_header else 0, _NO_SEPARATOR, (0,))


def _named_columns(cells: list[str]) -> tuple[int, ...]:
    """Return the positions of query, document and grades in a header; else the query's, or none."""
    names = list(map(plain_heading, cells))
    query, document, grade = (
        next((at for kind in kinds for at, n in enumerate(names) if re.fullmatch(kind, n)), -1)
        for kinds in (_QUERY, _DOCUMENT, _GRADE)
    )
    if min(query, document, grade) >= 0:
        return query, document, grade
    # Quepid exports a book with a column for each judge.
    judges = [at for at, name in enumerate(names) if at > 1 and not re.fullmatch(_NO_JUDGE, name)]
    if judges and (query, document) == (0, 1) and names[1] == "docid":
        return query, document, *judges
    return (query,) if query >= 0 else ()
