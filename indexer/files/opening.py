"""A path → text."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TextIO

from w3lib.encoding import html_body_declared_encoding, read_bom

from senserank.semantics.errors import InputError

_GZIP = b"\x1f\x8b"


@contextmanager
def open_text(
    path: Path, encoding: str | None = None, *, is_html: bool = False
) -> Iterator[TextIO]:
    """Bytes that aren't in the encoding are carried along, so that an error can name their line."""
    try:
        with ExitStack() as stack:
            stream: Any = stack.enter_context(path.open("rb"))
            if stream.peek(2).startswith(_GZIP):
                stream = io.BufferedReader(stack.enter_context(gzip.open(stream)))
            head = stream.peek(4096)
            marked, mark = read_bom(head)
            stream.read(len(mark or b""))
            declared = html_body_declared_encoding(head) if is_html else None
            chosen = marked or encoding or declared or "utf-8"
            yield io.TextIOWrapper(stream, chosen, "surrogateescape")
    except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeDecodeError) as error:
        raise InputError(f"{path} is damaged or cut short: {error}") from error
    except OSError as error:
        if error.filename != str(path):
            raise
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def check_encoding(name: str | None) -> None:
    try:
        b" ".decode(name or "utf-8", "ignore")
    except LookupError:
        raise InputError(f"{name!r} is no encoding; try utf-8, cp1252 or gb18030") from None


def check_utf_8(text: str, place: str) -> None:
    """For text from `open_text`. UTF-16 with no mark reads as a NUL after each letter."""
    if re.search("[\0\udc80-\udcff]", text):
        raise InputError(f"{place}: not UTF-8 text; save the file as UTF-8")
