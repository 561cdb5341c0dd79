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
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_PATTERN = {False: re.compile(r"^[<>]|(?<!\\)[*?]"), True: re.compile(r"(?<!\\)\*$")}


class QueryString(NamedTuple):
    """The words of a query string, and what else it holds."""

    words: dict[str | None, list[str]]  # by the field that the text names for them, if any
    is_bare: bool  # nothing but words
    beginnings: list[str]  # the words that came with an asterisk


def parse(text: str, is_simple: bool) -> QueryString:
    """Find the words that a query string asks for.

    It leaves out what is negated, ranges, regular expressions, and wildcards inside a word.
    """
    words: dict[str | None, list[str]] = {}
    groups: list[tuple[str | None, bool]] = [(None, False)]
    field, is_negated = groups[-1]
    is_bare, beginnings = True, []
    for token in (_SIMPLE if is_simple else _FULL).finditer(text):
        kind, word = token.lastgroup, token["word"]
        mark = word if not is_simple and word in ("AND", "OR", "NOT") else token["mark"]
        is_word = kind == "word" and not mark and not _PATTERN[is_simple].search(word)
        is_bare &= is_word
        if kind == "colon":
            field = _ESCAPE.sub(r"\1", word)
        elif mark in ("-", "!", "NOT"):
            is_negated = True
        elif mark == "(":
            groups.append((field, is_negated))
        elif mark == ")" or not mark:
            asked = _ESCAPE.sub(r"\1", token[kind or 0]) if is_word or kind == "phrase" else ""
            if kind == "word" and not is_word and (asked := word_in_pattern(word)):
                beginnings.append(asked)
            if asked and not is_negated:
                words.setdefault(field, []).append(asked)
            if mark and len(groups) > 1:
                groups.pop()
            field, is_negated = groups[-1]
    return QueryString(words, is_bare, beginnings)


def word_in_pattern(pattern: str) -> str:
    """Return "word" for `word*`, `*word` and `*word*`, and "" for any other pattern."""
    word = pattern.strip("*")
    return "" if _PATTERN[False].search(word) else _ESCAPE.sub(r"\1", word).strip()
