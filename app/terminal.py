"""Messages on standard error, and users' text made safe to print."""

import io
import logging
import re
import sys
from typing import Any

from senserank.engine import wire

_SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


def one_line(text: str) -> str:
    """No line break, escape sequence or direction override reaches the terminal."""
    return _SPACE_OR_CONTROL.sub(" ", text).strip()


def as_json(value: Any) -> str:
    return wire.encode(value).decode()


class _AboveProgressBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(one_line(record.getMessage()), file=sys.stderr)


def show_messages() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # the locale's may lack a document's letters
    logger = logging.getLogger("senserank")
    logger.handlers = [_AboveProgressBar()]
    logger.setLevel(logging.INFO)
