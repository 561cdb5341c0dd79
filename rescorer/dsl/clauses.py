"""The clauses of a query that hold words, each read into one form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from senserank.mappings.indexes import as_list
from senserank.rescorer.dsl import query_string
from senserank.rescorer.plans import Declined
from senserank.semantics.ranking.queries import MAX_QUERY_CHARACTERS

Node = dict[str, Any]

_MATCH_TYPES = {
    "match": "best_fields",
    "match_phrase": "phrase",
    "match_phrase_prefix": "phrase_prefix",
    "match_bool_prefix": "bool_prefix",
}
_TERM_KINDS = ("term", "fuzzy", "prefix", "wildcard")
_STRINGS = ("query_string", "simple_query_string")
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class TextClause:
    """A clause with words. A query string gives one for each field that it names."""

    node: Node  # within the request
    kind: str
    options: Node
    text: str
    fields: list[str]  # names and patterns, with their boosts; none for the index's default
    nested_path: str | None
    beginnings: Sequence[str] = ()  # those of its words that may not be whole
    is_bare: bool = True  # it has no syntax besides the words

    @property
    def words(self) -> frozenset[str]:
        """Its words, in a form to compare with those of another clause."""
        return frozenset(_WORD.findall(self.text.casefold()))

    @property
    def is_phrase(self) -> bool:
        """Whether its words must stand together."""
        return self.options.get("type") in ("phrase", "phrase_prefix")

    @property
    def is_loose(self) -> bool:
        """Whether any one word is enough for it to match."""
        operator = self.options.get("operator") or self.options.get("default_operator") or "or"
        return str(operator).lower() == "or" and "minimum_should_match" not in self.options


def read_clauses(node: Node, nested_path: str | None) -> list[TextClause]:
    """Read a query that has no query inside it. The list is empty unless it holds words."""
    ((kind, body),) = node.items()
    fields = [str(name) for name in listed(body, "fields") or listed(body, "default_field")]
    if kind in _MATCH_TYPES or kind in _TERM_KINDS:
        if len(body) != 1:
            return []
        ((field, given),) = body.items()
        body, fields = (given if isinstance(given, dict) else {"query": given}), [field]
        body = body | {"type": _MATCH_TYPES.get(kind, kind)}
    elif kind not in ("multi_match", "combined_fields", *_STRINGS):
        return []
    text = body.get("query", body.get("value", body.get("wildcard")))
    if type(text) not in (str, int) or not (text := str(text)).strip():
        return []
    if len(text) > MAX_QUERY_CHARACTERS:
        raise Declined("too-long")
    if kind in _STRINGS:
        asked = query_string.parse(text, is_simple=kind == "simple_query_string")
        return [
            TextClause(
                node,
                kind,
                body,
                " ".join(words),
                fields if field is None else [field],
                nested_path,
                asked.beginnings,
                asked.is_bare,
            )
            for field, words in asked.words.items()
        ]
    if kind == "wildcard" and not (text := query_string.word_in_pattern(text)):
        return []
    is_prefix = kind == "wildcard" or "prefix" in str(body.get("type"))
    beginnings = text.split()[-1:] if is_prefix else []
    return [TextClause(node, kind, body, text, fields, nested_path, beginnings)]


def listed(body: Node, name: str) -> list[Any]:
    """Return a member that may be absent, single or a list, as a list."""
    value = body.get(name)
    return [] if value is None else as_list(value)
