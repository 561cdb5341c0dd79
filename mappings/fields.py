"""The user's text fields, and the names of ours."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import msgspec

from senserank.semantics.profiles import PARAGRAPH, Text

OUR_OBJECT = "_senserank"
SENSES_FIELD = f"{OUR_OBJECT}.senses"
MODEL_FIELD = f"{OUR_OBJECT}.model"
TITLE_FIELD = f"{OUR_OBJECT}.title"
PROFILE_FIELD = f"{OUR_OBJECT}.profile"

Source = Mapping[str, msgspec.Raw]  # values stay as the user wrote them, to the digit

_decode = msgspec.json.Decoder(float_hook=str).decode


class Fields(msgspec.Struct, frozen=True):
    """Names may be dotted paths, and match in any letter case."""

    names: tuple[str, ...]
    prominent: tuple[str, ...]  # those of `names` that count towards pwf

    def any_in(self, source: Source) -> bool:
        roots = {name.lower().split(".")[0] for name in self.names}
        return any(key.lower().split(".")[0] in roots for key in source)

    def text_of(self, source: Source) -> Text:
        prominent: list[str] = []
        body: list[str] = []
        for name in self.names:
            # The engine may store what we can't read. It then finds that text without us.
            with suppress(RecursionError, UnicodeError, msgspec.ValidationError):
                strings = _strings(source, name.lower())
                (prominent if name in self.prominent else body).extend(strings)
        return Text(PARAGRAPH.join(prominent), PARAGRAPH.join(body))


def _strings(value: Any, path: str) -> Iterator[str]:
    if isinstance(value, msgspec.Raw):
        value = _decode(value)
    if isinstance(value, dict):
        for key, member in value.items():
            name = key.lower()
            if name == path or path.startswith(f"{name}."):
                yield from _strings(member, path[len(name) + 1 :])
    elif isinstance(value, list):
        for member in value:
            yield from _strings(member, path)
    elif value is not None and not path:
        yield str(value)
