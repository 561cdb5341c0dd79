"""Messages on standard error, and users' text made safe to print."""

import io
import logging
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from senserank.engine import wire

_SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


def one_line(text: str) -> str:
    """No line break, escape sequence or direction override reaches the terminal."""
    return _SPACE_OR_CONTROL.sub(" ", text).strip()


def as_json(value: Any) -> str:
    return wire.encode(value).decode()


@contextmanager
def ending_as_on_ctrl_c() -> Iterator[None]:
    """Also when a service manager or a script asks us to stop."""
    numbers = signal.SIGINT, signal.SIGTERM
    previous = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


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
