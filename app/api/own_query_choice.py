"""Reads the options that describe an application's own query."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from senserank.engine import wire
from senserank.evaluation.own_query import OwnQuery
from senserank.indexer.readers.corpus import PathName
from senserank.indexer.readers.text_stream import check_utf_8, open_text
from senserank.rescorer.dsl.widen import Widening
from senserank.rescorer.request_template import RequestTemplate
from senserank.semantics.errors import InputError
from senserank.semantics.ranking.window import CORE

Template = PathName | Mapping[str, Any]

_MAX_CHARACTERS = 1_000_000


def own_query(
    template: Template | None, index: str | None, window: int = CORE, widen: Widening = False
) -> OwnQuery | None:
    """Read a template from a file or a dict. Without one there is no own query."""
    if template is None:
        if window != CORE or widen:
            raise InputError("--window and --widen are the proxy's options, and need --template")
        return None
    if index is None:
        raise InputError("--template needs the --index that the application searches")
    if isinstance(template, Mapping):
        return OwnQuery(RequestTemplate(wire.encode(template)), "your template", window, widen)
    with open_text(path := Path(template)) as stream:
        content = stream.read(_MAX_CHARACTERS + 1)
    if len(content) > _MAX_CHARACTERS:
        raise InputError(f"{path} has more than {_MAX_CHARACTERS:,} characters")
    check_utf_8(content, str(path))
    return OwnQuery(RequestTemplate(content.encode()), path.name, window, widen)
