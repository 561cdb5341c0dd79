"""An application's request, with `{{query}}` where the user's words go."""

import re
from dataclasses import dataclass
from typing import Any

from senserank.engine import wire
from senserank.rescorer.plans import Declined, OverLimit
from senserank.rescorer.request import read_object
from senserank.semantics.errors import InputError

_PLACE = re.compile(rb"\{\{\s*query\s*\}\}")


@dataclass(frozen=True)
class RequestTemplate:
    """The body of a search. Making one raises InputError unless it can be used."""

    content: bytes

    def __post_init__(self) -> None:
        if not _PLACE.search(self.content):
            raise InputError("the template has no {{query}} to put the user's words in")
        try:
            self.body("words")
        except (Declined, OverLimit) as error:
            if str(error) != "not-json":
                raise InputError("the template is too large or too deep to be rescored") from None
            raise InputError(
                'the template is not a JSON object; write "{{query}}" inside quotes'
            ) from None

    def body(self, words: str) -> dict[str, Any]:
        """Return the request for some words, which stay text whatever they hold."""
        escaped = wire.encode(words.encode(errors="replace").decode())[1:-1]
        return read_object(_PLACE.sub(lambda _: escaped, self.content))
