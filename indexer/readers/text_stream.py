"""A path → text."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TextIO

from w3lib.encoding import html_to_unicode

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
            # A byte order mark prevails. A page may name its own encoding.
            stated = None if is_html and not encoding else f"charset={encoding or 'utf-8'}"
            chosen, _ = html_to_unicode(stated, stream.peek(4096))
            yield rewound(io.TextIOWrapper(stream, chosen, "surrogateescape"))
    except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError) as error:
        raise InputError(f"{path} is damaged, cut short or in another encoding: {error}") from error
    except OSError as error:
        if error.filename != str(path):
            raise
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def rewound(stream: TextIO) -> TextIO:
    """To just after any byte order mark."""
    if stream.seekable():
        stream.seek(0)
        if stream.read(1) != "\ufeff":
            stream.seek(0)
    return stream


def check_encoding(name: str | None) -> None:
    try:
        b" ".decode(name or "utf-8", "ignore")
    except (LookupError, UnicodeError):
        raise InputError(f"{name!r} is no encoding; try utf-8, cp1252 or gb18030") from None


def check_utf_8(text: str, place: str) -> None:
    """For text from `open_text`. UTF-16 with no mark reads as a NUL after each letter."""
    if re.search("[\0\udc80-\udcff]", text):
        raise InputError(f"{place}: not UTF-8 text; save the file as UTF-8")
