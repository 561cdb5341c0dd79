"""Reads relevance judgments: BEIR's table, TREC's qrels, or a spreadsheet's export of either."""

import csv
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from senserank.indexer.readers.text_stream import check_utf_8, open_text
from senserank.semantics.errors import InputError

Judgments = dict[str, dict[str, int]]  # query id → document id → grade

MAX_GRADE = 100
MAX_TITLE_LINES = 10
_SEPARATORS = "\t,;| "
_MAX_SHOWN_CHARACTERS = 80
# The usual names of the columns for the query, the document and the grade.
_HEADINGS = (
    re.compile(r"(q|query|question|topic)(id|no)?"),
    re.compile(r"(d|p|doc|document|corpus|passage)(id|no)?"),
    re.compile(r"score|rel|relevance|relevancy|relevant|grade|label|judge?ment|rating"),
)
_COLUMNS_BY_WIDTH = {3: [0, 1, 2], 4: [0, 2, 3]}  # BEIR's and TREC's


class _Layout(NamedTuple):
    """How a file of judgments is written."""

    start: int  # the position of the first line of judgments
    separator: str
    columns: list[int]  # of the query, the document and the grade
    width: int  # the number of all columns


def read_judgments(path: Path) -> Judgments:
    """Read the grade of each judged document for each query.

    A bad line raises InputError, since leaving it out would change the figures.
    """
    with open_text(path) as stream:
        lines = [
            (number, text)
            for number, line in enumerate(stream, 1)
            if (text := line.removeprefix("\ufeff").rstrip()).strip(_SEPARATORS + '"')
        ]
    judgments: Judgments = {}
    for number, query, document, grade in _rows(lines, path):
        add_judgment(judgments, query, document, grade, f"{path}, line {number}")
    return judgments


def add_judgment(judgments: Judgments, query: str, document: str, grade: int, place: str) -> None:
    """Add one judgment. Raises InputError if it contradicts an earlier one."""
    if judgments.setdefault(query, {}).setdefault(document, grade) != grade:
        raise InputError(
            f"{place}: an earlier line gives document {document!r} another grade for query "
            f"{query!r}"
        )


def plain_heading(cell: str) -> str:
    """Return a column's name in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", cell).lower()


def _rows(lines: list[tuple[int, str]], path: Path) -> Iterator[tuple[int, str, str, int]]:
    """Yield the line number, query id, document id and grade of each judgment."""
    for number, text in lines:
        check_utf_8(text, f"{path}, line {number}")
    start, separator, columns, width = _layout([text for _, text in lines[:MAX_TITLE_LINES]], path)
    for number, text in lines[start:]:
        cells = _cells(text, separator)
        if _named_columns(cells) == columns:  # joined files repeat their header
            continue
        query, document, grade = (cells[at] if at < len(cells) else "" for at in columns)
        whole = read_grade(grade)
        if not query or not document or whole is None or len(cells) > width:
            raise InputError(
                f"{path}, line {number}: expected a query id, a document id and a whole number "
                f"up to {MAX_GRADE}; found {text[:_MAX_SHOWN_CHARACTERS]!r}"
            )
        yield number, query, document, whole


def _layout(lines: list[str], path: Path) -> _Layout:
    """Work out the layout from the first lines: by a header, or else by the number of columns."""
    readings = [
        (at, separator, _cells(text, separator))
        for at, text in enumerate(lines)
        for separator in _SEPARATORS
    ]
    for at, separator, cells in readings:
        if columns := _named_columns(cells):
            return _Layout(at + 1, separator, columns, len(cells))
    for at, separator, cells in readings:
        # With no header to end it, only a line that has no digit can be told to be a title.
        is_first = not any(map(str.isdigit, "".join(lines[:at])))
        if is_first and len(cells) in _COLUMNS_BY_WIDTH and re.fullmatch(r"-?[\d.,]+", cells[-1]):
            return _Layout(at, separator, _COLUMNS_BY_WIDTH[len(cells)], len(cells))
    raise InputError(
        f"{path} does not begin with judgments; give it the header query-id, corpus-id, score"
    )


def _cells(text: str, separator: str) -> list[str]:
    """Split a line into its cells."""
    if separator == " ":
        return text.split()
    try:
        (cells,) = csv.reader([text.rstrip(separator)], delimiter=separator, skipinitialspace=True)
    except csv.Error:  # a cell far longer than any id
        return []
    return [cell.strip() for cell in cells]


def _named_columns(cells: list[str]) -> list[int] | None:
    """Return the positions of the query, document and grade columns, if the cells are a header."""
    names = list(map(plain_heading, cells))
    found = [[at for at, name in enumerate(names) if kind.fullmatch(name)] for kind in _HEADINGS]
    return [places[0] for places in found] if all(len(places) == 1 for places in found) else None


def read_grade(text: str) -> int | None:
    """Parse a grade, or return None. A negative one, TREC's "not relevant", becomes 0."""
    try:
        value = float(re.sub(r",0{1,2}$", "", text))  # "2,0" has a decimal comma
    except ValueError:
        return None
    is_whole = math.isfinite(value) and value.is_integer()
    return max(int(value), 0) if is_whole and value <= MAX_GRADE else None
