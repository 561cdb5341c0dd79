"""The words that a `query_string` or `simple_query_string` asks for."""

import re
from typing import NamedTuple

# Closing marks are optional, so that no text takes more than one pass.
_FULL = re.compile(
    r"""
    "(?P<phrase>(?:\\.|[^"\\])*+)"? | (?P<other>[\[{][^\]}]*+[\]}]? | /(?:\\.|[^/\\])*+/?)
    | (?P<mark>[()+!-] | && | \|\| | [\^~][\d.]*+)
    | (?P<word>(?:\\.|[^\s()"^~:\[\]{}/\\!])++)(?P<colon>\s*+:)?
    """,
    re.VERBOSE | re.DOTALL,
)
_SIMPLE = re.compile(
    r"""
    "(?P<phrase>(?:\\.|[^"\\])*+)"? | (?P<mark>[()+|-] | ~\d*+)
    | (?P<word>(?:\\.|[^\s()"~+|\\])++)
    """,
    re.VERBOSE | re.DOTALL,
)
_FUZZY = re.compile(r"\w~")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_PATTERN = {False: re.compile(r"^[<>]|(?<!\\)[*?]"), True: re.compile(r"(?<!\\)\*$")}


class QueryString(NamedTuple):
    """The words of a query string, and what else it holds."""

    words: dict[str | None, list[str]]  # by the field that the text names for them, if any
    is_bare: bool  # nothing but words
    has_boosts: bool
    is_fuzzy: bool


def parse(text: str, is_simple: bool) -> QueryString:
    """Find the words that a query string asks for.

    It leaves out what is negated, and wildcards, ranges and regular expressions.
    """
    words: dict[str | None, list[str]] = {}
    groups: list[tuple[str | None, bool]] = [(None, False)]
    field, is_negated = groups[-1]
    is_bare, has_boosts = True, False
    for token in (_SIMPLE if is_simple else _FULL).finditer(text):
        kind, word = token.lastgroup, token["word"]
        mark = word if not is_simple and word in ("AND", "OR", "NOT") else token["mark"]
        is_word = kind == "word" and not mark and not _PATTERN[is_simple].search(word)
        is_bare &= is_word
        has_boosts |= token[0].startswith("^")
        if kind == "colon":
            field = _ESCAPE.sub(r"\1", word)
        elif mark in ("-", "!", "NOT"):
            is_negated = True
        elif mark == "(":
            groups.append((field, is_negated))
        elif mark == ")" or not mark:
            if (is_word or kind == "phrase") and not is_negated:
                words.setdefault(field, []).append(_ESCAPE.sub(r"\1", token[kind or 0]))
            if mark and len(groups) > 1:
                groups.pop()
            field, is_negated = groups[-1]
    return QueryString(words, is_bare, has_boosts, _FUZZY.search(text) is not None)
