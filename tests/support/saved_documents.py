"""A few awkward documents, as JSON lines, rows and objects."""

import csv
import io

ONE, TWO = '{"_id": "1", "text": "café"}', '{"_id": "2", "text": "a\u2028b\x85c"}'

ROWS = [["_id", "title", "text"], ["007", "Café", 'He said "no"; then,\nyes'], ["1e3", "", "b"]]
DOCUMENTS = {"007": {"title": "Café", "text": ROWS[1][2]}, "1e3": {"text": "b"}}
OBJECTS = [{"_id": key, **source} for key, source in DOCUMENTS.items()]


def table(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()
