"""Reads CSV and TSV as spreadsheets save them. Every cell stays text, so "007" stays "007"."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple, TextIO

from senserank.indexer.readers import records
from senserank.indexer.readers.records import TOO_LONG, ParsedRecord, Problem, plain_id, record_of
from senserank.semantics.errors import InputError

_SEPARATORS = ",;\t|"
_MAX_TITLE_ROWS = 30  # above the header
_MAX_SHOWN_COLUMNS = 10
_MAX_SHOWN_NAME_LENGTH = 30


@dataclass(frozen=True)
class Layout:
    """How a table is written: its separator, its header and its quoting."""

    separator: str
    header_line: int  # the last line of the header
    names: list[str]
    is_padded: bool = False  # a space follows each separator
    is_quoted: bool = True

    def rows(self, lines: Any, strict: bool = True) -> Any:
        """Return a `csv.reader` of the lines in this layout."""
        csv.field_size_limit(max(csv.field_size_limit(), records.MAX_CHARACTERS))
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE,
            skipinitialspace=self.is_padded,
            strict=strict,
        )


class _Fit(NamedTuple):
    """How well a separator fits a table. Fits compare field by field, and greater is better."""

    wanted_columns: int
    columns: int
    suits_rows: bool


def find_layout(head: str, wanted: Sequence[str]) -> Layout | None:
    """Find the separator and the header row that name the most `wanted` columns, if any do."""
    candidates = filter(None, (_layout_by(separator, head, wanted) for separator in _SEPARATORS))
    best = max(candidates, key=lambda candidate: candidate[0], default=None)
    return best[1] if best else None


def _layout_by(separator: str, head: str, wanted: Sequence[str]) -> tuple[_Fit, Layout] | None:
    """Find the header under one separator, and say how well that separator fits."""
    spelled = {name.lower(): name for name in wanted}
    reader = Layout(separator, 0, [], is_padded=True).rows(io.StringIO(head), strict=False)
    rows = [
        (reader.line_num, [spelled.get(cell.strip().lower(), cell.strip()) for cell in row])
        for row in islice(reader, 2 * _MAX_TITLE_ROWS)
    ]
    widths = [sum(map(bool, names)) for _, names in rows]
    wanted_counts = [len({*names} & {*wanted}) for _, names in rows]
    at = max(
        range(min(len(rows), _MAX_TITLE_ROWS)),
        key=lambda row: (wanted_counts[row], widths[row] > 1),
        default=None,
    )
    if at is None or not wanted_counts[at]:
        return None
    # One word in a row like those above it is a value, such as "text" in a column of types.
    if wanted_counts[at] == 1 and max(widths[:at], default=0) >= max(widths[at], 2):
        return None
    line, names = rows[at]
    text = head.split("\n", line)[line - 1]
    is_padded = 0 < text.count(separator) == text.count(f"{separator} ")
    # With one column, the right separator is one that splits no row.
    suits_rows = len(names) > 1 or max(widths[at:]) <= 1
    fit = _Fit(wanted_counts[at], widths[at], suits_rows)
    return fit, Layout(separator, line, names, is_padded)


def columns_in(head: str) -> str:
    """List the names in the likeliest header row, for an error message."""
    lines = head.split("\n", _MAX_TITLE_ROWS)[:_MAX_TITLE_ROWS]
    rows = [[cell.strip('" ') for cell in re.split(f"[{_SEPARATORS}]", line)] for line in lines]
    header = next((row for row in rows if sum(map(bool, row)) > 1), rows[0])
    return ", ".join(cell[:_MAX_SHOWN_NAME_LENGTH] for cell in header[:_MAX_SHOWN_COLUMNS] if cell)


def with_quoting_settled(layout: Layout, stream: TextIO) -> Layout:
    """Read a whole TSV file to decide whether quotation marks enclose cells or are just text.

    Spreadsheets quote cells, but most other programs don't.
    """
    tab_counts: set[int] = set()
    lines = _lines(stream, lambda line: tab_counts.add(line.count("\t")))
    list(islice(lines, layout.header_line))  # skips the header
    tab_counts.clear()
    reader = layout.rows(lines)
    try:
        joins_lines = sum(1 for _ in reader) < reader.line_num
    except csv.Error:
        return replace(layout, is_quoted=False)
    # A cell with a line break would leave lines that are too short.
    are_all_whole = len(layout.names) > 1 and tab_counts == {len(layout.names) - 1}
    return replace(layout, is_quoted=not (joins_lines and are_all_whole))


def lines_above(head: str, layout: Layout, name: str) -> Iterator[Problem]:
    """Yield a note for each line of text above the header, since it is not read."""
    for number, line in enumerate(head.split("\n", layout.header_line - 1)[:-1], 1):
        if line.strip(f'{_SEPARATORS} "') and not line.startswith("sep="):
            yield Problem(f"{name}, line {number}", "a line above the header", is_left_out=True)


def read_rows(
    stream: TextIO, layout: Layout, name: str, id_field: str
) -> Iterator[ParsedRecord | Problem]:
    """Yield a record or a problem for each row under the header. `name` is the file's."""
    names = [text or f"column {number}" for number, text in enumerate(layout.names, 1)]
    if len(set(names)) < len(names):
        twice = next(text for text in names if names.count(text) > 1)
        raise InputError(f"{name}, line {layout.header_line}: two columns are named {twice!r}")
    header = [text.lower() for text in layout.names]
    row_lines: list[str] = []  # the text of the current row, for a problem's report
    reader = layout.rows(islice(_lines(stream, row_lines.append), layout.header_line, None))
    while True:
        first = reader.line_num
        place = f"{name}, line {layout.header_line + first + 1}"
        row_lines.clear()
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            taken = row_lines[first - reader.line_num :]
            if len(taken) > 1:  # where the rows that follow begin is anyone's guess
                raise InputError(f"{place}: a quotation mark is not closed ({error})") from None
            if "limit" in str(error):
                yield Problem(place, TOO_LONG)
            else:
                yield Problem(place, f"a stray quotation mark ({error})", "".join(taken))
            continue
        if any(map(str.strip, row[len(names) :])):
            reason = f"{len(row)} cells under {len(names)} columns; quote text with a separator"
            yield Problem(place, reason, "".join(row_lines[first - reader.line_num :]))
        elif _repeats_header(header, row):
            yield Problem(place, "a repeated header", is_left_out=True)
        elif any(map(str.strip, row)):
            values = {key: cell for key, cell in zip(names, row, strict=False) if cell}
            if id_field in values:
                values[id_field] = plain_id(values[id_field])
            yield record_of(place, values)


def _repeats_header(header: list[str], row: list[str]) -> bool:
    """Tell whether a row is the header again, as it is where two files were joined."""
    cells = (cell.strip("\ufeff ").lower() for cell in row)
    return len(row) == len(header) > 1 and all(map(str.__eq__, cells, header))


def _lines(stream: TextIO, on_line: Callable[[str], object]) -> Iterator[str]:
    """Yield the stream's lines, passing each to `on_line` first. An endless line is an error."""
    limit = 2 * records.MAX_CHARACTERS
    while line := stream.readline(limit):
        if len(line) == limit:
            raise InputError(f"a line of a table is {TOO_LONG}")
        on_line(line)
        yield line
