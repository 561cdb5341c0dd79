"""Opens a file as text, gzipped or not, in the right encoding."""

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

_GZIP_SIGNATURE = b"\x1f\x8b"
_PROBED_BYTES = 4096  # where a byte order mark or a page's charset is looked for


@contextmanager
def open_text(
    path: Path, encoding: str | None = None, *, is_html: bool = False
) -> Iterator[TextIO]:
    """Open a file as text, and turn a failure to read it into InputError.

    Bytes that aren't in the encoding become surrogates, so that an error can name their line.
    """
    try:
        with ExitStack() as stack:
            stream: Any = stack.enter_context(path.open("rb"))
            if stream.peek(len(_GZIP_SIGNATURE)).startswith(_GZIP_SIGNATURE):
                stream = io.BufferedReader(stack.enter_context(gzip.open(stream)))
            # A byte order mark prevails. A page may name its own encoding.
            stated = None if is_html and not encoding else f"charset={encoding or 'utf-8'}"
            chosen, _ = html_to_unicode(stated, stream.peek(_PROBED_BYTES))
            yield rewound(io.TextIOWrapper(stream, chosen, "surrogateescape"))
    except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError) as error:
        raise InputError(f"{path} is damaged, cut short or in another encoding: {error}") from error
    except OSError as error:
        if error.filename != str(path):
            raise
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def rewound(stream: TextIO) -> TextIO:
    """Move the stream back to its start, just after any byte order mark, and return it."""
    if stream.seekable():
        stream.seek(0)
        if stream.read(1) != "\ufeff":
            stream.seek(0)
    return stream


def check_encoding(name: str | None) -> None:
    """Raise InputError unless `name` is None or the name of a text encoding."""
    try:
        b" ".decode(name or "utf-8", "ignore")
    except (LookupError, UnicodeError):
        raise InputError(f"{name!r} is no encoding; try utf-8, cp1252 or gb18030") from None


def check_utf_8(text: str, place: str) -> None:
    """Raise InputError if text from `open_text` was in another encoding.

    Such text has surrogates or, if it was UTF-16 with no byte order mark, NUL characters.
    """
    if re.search("[\0\udc80-\udcff]", text):
        raise InputError(f"{place}: not UTF-8 text; save the file as UTF-8")
