"""CSV and TSV, as spreadsheets save them. Every cell stays text, so "007" stays "007"."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TextIO

from senserank.indexer.readers import records
from senserank.indexer.readers.records import TOO_LONG, ParsedRecord, Problem, record_of
from senserank.semantics.errors import InputError

_SEPARATORS = ",;\t|"
_MAX_TITLE_ROWS = 30
_AS_TEXT = re.compile(r'="(.*)"')  # how a spreadsheet is told to keep leading zeros


@dataclass(frozen=True)
class Layout:
    separator: str
    header_line: int  # the last line of the header
    names: list[str]
    is_padded: bool = False  # a space follows each separator
    is_quoted: bool = True

    def rows(self, lines: Any, strict: bool = True) -> Any:
        csv.field_size_limit(max(csv.field_size_limit(), records.MAX_CHARACTERS))
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE,
            skipinitialspace=self.is_padded,
            strict=strict,
        )


def find_layout(head: str, wanted: Sequence[str]) -> Layout | None:
    """The header is the row that names most of the wanted columns, under whichever separator."""
    layouts = (_layout_by(separator, head, wanted) for separator in _SEPARATORS)
    return max(filter(None, layouts), key=lambda found: found[0], default=(0, None))[1]


def _layout_by(separator: str, head: str, wanted: Sequence[str]) -> tuple[Any, Layout] | None:
    """With a measure of how well it fits."""
    spelled = {name.lower(): name for name in wanted}
    reader = Layout(separator, 0, [], is_padded=True).rows(io.StringIO(head), strict=False)
    rows = [
        (reader.line_num, [spelled.get(cell.strip().lower(), cell.strip()) for cell in row])
        for row in islice(reader, 2 * _MAX_TITLE_ROWS)
    ]
    widths = [sum(map(bool, names)) for _, names in rows]
    ranks = [
        (len({*names} & {*wanted}), min(width, 2))
        for (_, names), width in zip(rows, widths, strict=True)
    ]
    at = max(range(min(len(rows), _MAX_TITLE_ROWS)), key=ranks.__getitem__, default=None)
    # One word in a row like those above it is a value, such as "text" in a column of types.
    if (
        at is None
        or not ranks[at][0]
        or (ranks[at][0] == 1 and max(widths[:at], default=0) >= max(widths[at], 2))
    ):
        return None
    line, names = rows[at]
    text = head.split("\n", line)[line - 1]
    is_padded = 0 < text.count(separator) == text.count(f"{separator} ")
    # With one column, the right separator is one that splits no row.
    fits = len(names) > 1 or max(widths[at:]) <= 1
    return (ranks[at][0], widths[at], fits), Layout(separator, line, names, is_padded)


def columns_in(head: str) -> str:
    """The likeliest header, for a message."""
    lines = head.split("\n", _MAX_TITLE_ROWS)[:_MAX_TITLE_ROWS]
    rows = [[cell.strip('" ') for cell in re.split(f"[{_SEPARATORS}]", line)] for line in lines]
    header = next((row for row in rows if sum(map(bool, row)) > 1), rows[0])
    return ", ".join(cell[:30] for cell in header[:10] if cell)


def with_quoting_settled(layout: Layout, stream: TextIO) -> Layout:
    """Spreadsheets quote the cells of a TSV file. Other programs write quotation marks as text."""
    tabs: set[int] = set()
    lines = _lines(stream, lambda line: tabs.add(line.count("\t")))
    list(islice(lines, layout.header_line))
    tabs.clear()
    reader = layout.rows(lines)
    try:
        joins_lines = sum(1 for _ in reader) < reader.line_num
    except csv.Error:
        return replace(layout, is_quoted=False)
    # A cell with a line break would leave lines that are too short.
    are_all_whole = len(layout.names) > 1 and tabs == {len(layout.names) - 1}
    return replace(layout, is_quoted=not (joins_lines and are_all_whole))


def read_rows(
    stream: TextIO, layout: Layout, name: str, id_field: str
) -> Iterator[ParsedRecord | Problem]:
    names = [text or f"column {number}" for number, text in enumerate(layout.names, 1)]
    if len(set(names)) < len(names):
        twice = next(text for text in names if names.count(text) > 1)
        raise InputError(f"{name}, line {layout.header_line}: two columns are named {twice!r}")
    header = [text.lower() for text in layout.names]
    read: list[str] = []
    reader = layout.rows(islice(_lines(stream, read.append), layout.header_line, None))
    while True:
        first = reader.line_num
        place = f"{name}, line {layout.header_line + first + 1}"
        read.clear()
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            taken = read[first - reader.line_num :]
            if len(taken) > 1:  # where the rows that follow begin is anyone's guess
                raise InputError(f"{place}: a quotation mark is not closed ({error})") from None
            if "limit" in str(error):
                yield Problem(place, TOO_LONG)
            else:
                yield Problem(place, f"a stray quotation mark ({error})", "".join(taken))
            continue
        if any(map(str.strip, row[len(names) :])):
            reason = f"{len(row)} cells under {len(names)} columns; quote text with a separator"
            yield Problem(place, reason, "".join(read[first - reader.line_num :]))
        elif any(map(str.strip, row)) and not _repeats(header, row):
            values = {key: cell for key, cell in zip(names, row, strict=False) if cell}
            if id_field in values:
                values[id_field] = _AS_TEXT.sub(r"\1", values[id_field].strip())
            yield record_of(place, values)


def _repeats(header: list[str], row: list[str]) -> bool:
    """As where two files were joined."""
    cells = (cell.strip("\ufeff ").lower() for cell in row)
    return len(row) == len(header) > 1 and all(map(str.__eq__, cells, header))


def _lines(stream: TextIO, note: Callable[[str], object]) -> Iterator[str]:
    limit = 2 * records.MAX_CHARACTERS
    while line := stream.readline(limit):
        if len(line) == limit:
            raise InputError(f"a line of a table is {TOO_LONG}")
        note(line)
        yield line
