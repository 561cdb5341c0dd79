"""Prints results and messages, and makes users' text safe to print."""

import io
import logging
import re
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from senserank.engine import wire

_SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


def one_line(text: str) -> str:
    """Turn line breaks, control characters and direction overrides into single spaces."""
    return _SPACE_OR_CONTROL.sub(" ", text).strip()


def as_json(value: Any) -> str:
    """Return the value as one line of JSON."""
    return wire.encode(value).decode()


def show(lines: Iterable[str]) -> None:
    """Print the lines on standard output, and nothing at all if there are none."""
    if text := "\n".join(lines):
        click.echo(text)


@contextmanager
def ending_as_on_ctrl_c() -> Iterator[None]:
    """Raise KeyboardInterrupt on SIGTERM too, so that a job ends as cleanly as on Ctrl-C."""
    numbers = signal.SIGINT, signal.SIGTERM
    previous = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


class _AboveProgressBar(logging.Handler):
    """Writes log messages to standard error without breaking a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(one_line(record.getMessage()), file=sys.stderr)


def show_messages() -> None:
    """Send senserank's log to standard error, and make standard output UTF-8."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # the locale's may lack a document's letters
    logger = logging.getLogger("senserank")
    logger.handlers = [_AboveProgressBar()]
    logger.setLevel(logging.INFO)
