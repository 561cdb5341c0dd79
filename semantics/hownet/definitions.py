"""A concept's definition, in either notation, as the four parts of paper C's equation 11."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple


class Part(IntEnum):
    """The parts of a definition, in the order of their weights, the βs."""

    PRIMARY = 0
    INDEPENDENT = 1
    RELATION = 2
    SYMBOL = 3


class Item(NamedTuple):
    """One sememe, role or word of a definition."""

    part: Part
    name: str
    kind: str  # "sememe", "role" (the English name of one) or "word"


_SYMBOLS = "#%$*@?&~^+!"
_NESTED_TOKEN = re.compile(r'(\w+)=|\{\s*("?)([^{}:,;"]*)|\}|,')


def classic_items(definition: str) -> Iterator[Item]:
    """Parse a definition such as `human|人,*teach|教,content=(math|数学)`.

    Braces wrap a function word's sememes.
    """
    independent = Part.PRIMARY
    for written in definition.strip("{} ").split(","):
        text = written.strip().lstrip(_SYMBOLS)
        role, is_relation, value = text.rpartition("=")
        if is_relation:
            part = Part.RELATION
            yield Item(part, role.strip("( "), "role")
        elif text != written.strip():
            part = Part.SYMBOL
        else:
            part, independent = independent, Part.INDEPENDENT
        name = value.strip(f"() {_SYMBOLS}")
        if "(" in value or (is_relation and "|" not in name):
            yield Item(part, name, "word")
        elif name:  # a preposition is defined by a bare role
            yield Item(part, name, "sememe" if "|" in name else "role")


def nested_items(definition: str) -> Iterator[Item]:
    """Parse a definition such as `{human|人:{teach|教:agent={~}},domain={education|教育}}`.

    An inner sememe with no role is what the classic notation marks with a symbol.
    """
    roles: list[str] = [""]  # the one in force at each depth
    independent = Part.PRIMARY
    for token in _NESTED_TOKEN.finditer(definition):
        role, quote, name = token.groups()
        if role or token[0] == ",":
            roles[-1] = role or ""
        elif token[0] == "}":
            del roles[max(len(roles) - 1, 1) :]
        else:
            name = name.strip()
            if name.strip(_SYMBOLS):  # the rest stand for the concept itself, or for anything
                if roles[-1]:
                    part = Part.RELATION
                    yield Item(part, roles[-1], "role")
                elif len(roles) > 1:
                    part = Part.SYMBOL
                else:
                    part, independent = independent, Part.INDEPENDENT
                yield Item(part, name, "word" if quote or "|" not in name else "sememe")
            roles.append("")
