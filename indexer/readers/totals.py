"""Tells a spreadsheet's rows of totals from its documents."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

import msgspec

from senserank.indexer.readers.records import ParsedRecord, Problem

_MAX_ROWS_BELOW = 2  # such as "Exported on 2 May"
_TOTAL = r"totals?|totale|totaal|sum|summe|gesamt|gesamtsumme|итого|合计|合計"
_LABEL = re.compile(rf"(?:(grand|sub)[ -]?)?(?:{_TOTAL})\W*(\(?\d.{{0,20}})?", re.IGNORECASE)
_AMOUNT = re.compile(r"\W{0,3}\d[\d.,' \u00a0\u202f]*\W{0,3}([^\W\d]{1,10})?")  # "$1,200", "3 rows"

Item = ParsedRecord | Problem


def without_totals(rows: Iterable[Item]) -> Iterator[Item]:
    """Yield a table's rows, with a note in place of each row of totals.

    Only near the end is "Total" sure not to be the name of something.
    """
    last: deque[Item] = deque()
    for row in rows:
        last.append(row)
        if len(last) > _MAX_ROWS_BELOW + 1:
            yield _checked(last.popleft(), is_near_end=False)
    yield from (_checked(row, is_near_end=True) for row in last)


def _checked(row: Item, *, is_near_end: bool) -> Item:
    """Return a row, or a note if it has just a label such as "Total" and amounts."""
    if isinstance(row, Problem) or not row.members:
        return row
    cells = (msgspec.json.decode(raw).strip() for raw in row.members.values())
    label = _LABEL.fullmatch(first := next(cells))
    if not label or not (is_near_end or label[1]):
        return row
    amounts = list(filter(None, cells))
    if (amounts or label[2]) and all(map(_AMOUNT.fullmatch, amounts)):
        return Problem(row.place, f"a row of totals ({first})", row.members, is_left_out=True)
    return row
