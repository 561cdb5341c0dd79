"""Finding the user's words in a query, and the part of its score that comes from them alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from senserank.engine import wire
from senserank.mappings.indexes import as_list
from senserank.rescorer.dsl import query_string
from senserank.rescorer.plans import Declined
from senserank.rescorer.schema import Schema, Searched
from senserank.semantics.ranking.queries import MAX_QUERY_CHARACTERS

Node = dict[str, Any]

_BY_VECTORS = {
    *("knn", "neural", "neural_sparse", "hybrid", "agentic"),
    *("sparse_vector", "text_expansion", "weighted_tokens", "semantic"),
}
_VECTOR_FUNCTIONS = (b"knn_score", b"cosineSimilarity", b"dotProduct", b"l2norm", b"l2Squared")
_SHARED_WITH_MATCH = ("analyzer", "tie_breaker", "boost")
_STRICTNESS = ("operator", "default_operator", "minimum_should_match")


@dataclass(frozen=True)
class TextClause:
    """A clause of the query that holds some of the user's words."""

    node: Node  # within the request
    plain: Node  # the same on enriched fields only, with no boosts
    text: str
    fields: list[str]
    nested_path: str | None
    is_loose: bool  # any one word makes a match
    boost: float  # its own


class QueryText:
    """The user's words in a query, and a query that scores by those words alone (`plain`).

    With no schema, every field counts. With `keeps_boosts`, `plain` keeps the boosts on the words.
    Raises Declined if the query has no words that we can score.
    """

    def __init__(self, query: Any, schema: Schema | None, *, keeps_boosts: bool = False) -> None:
        self._schema, self._keeps_boosts = schema, keeps_boosts
        self.clauses: list[TextClause] = []
        self.has_boosts = False  # on the words, their fields, or a clause around them
        self.has_others = False  # clauses, fields or functions that score besides the words
        self.reach = 1.0  # the most by which the query multiplies the score of the words
        self.plain = self._plain(query, 1.0, None)
        if self.plain is None:
            raise Declined("no-words" if schema is None else "other-fields")
        self.text = "\n\n".join(dict.fromkeys(clause.text for clause in self.clauses))

    @property
    def fields(self) -> Searched:
        """The enriched fields that the words are looked for in."""
        groups: Searched = {}
        for clause in self.clauses:
            known = groups.setdefault(clause.nested_path, [])
            known += [name for name in clause.fields if name not in known]
        return groups

    def _plain(self, node: Any, boost: float, path: str | None) -> Node | None:
        """Return the part of a query that scores the user's words, or None if it has none.

        `boost` is the product of the boosts around it, and `path` the nested object that it lies
        in.
        """
        plain = None
        if isinstance(node, dict) and len(node) == 1:
            ((kind, body),) = node.items()
            if kind in _BY_VECTORS:
                raise Declined("vector")
            if isinstance(body, dict):
                plain = self._by_kind(node, kind, body, boost * self._boost(body), path)
        self.has_others |= plain is None
        return plain

    def _by_kind(
        self, node: Node, kind: str, body: Node, boost: float, path: str | None
    ) -> Node | None:
        """Do the work of `_plain` for one kind of query."""
        match kind:
            case "bool":
                return self._bool(body, boost, path)
            case "dis_max":
                parts = self._all(_listed(body, "queries"), boost, path)
                return {kind: {**self._options(body), "queries": parts}} if parts else None
            case "nested":
                inner = self._plain(body.get("query"), boost, body.get("path"))
                is_scored = inner and body.get("score_mode") != "none"
                return {kind: {**self._options(body), "query": inner}} if is_scored else None
            case "boosting" | "function_score" | "script_score":
                return self._under_functions(kind, body, boost, path)
            case "match" | "match_phrase" if len(body) == 1:
                ((field, options),) = body.items()
                options = options if isinstance(options, dict) else {"query": options}
                as_many = {**options, "fields": [field]}
                as_many |= {"type": "phrase"} if kind == "match_phrase" else {}
                return self._match(node, "multi_match", as_many, boost * self._boost(options), path)
            case "multi_match" | "combined_fields" if "prefix" not in str(body.get("type")):
                return self._match(node, kind, body, boost, path)
            case "query_string" | "simple_query_string":
                return self._string(node, kind == "simple_query_string", body, boost, path)
        return None

    def _all(self, nodes: Sequence[Any], boost: float, path: str | None) -> list[Node]:
        return [plain for node in nodes if (plain := self._plain(node, boost, path))]

    def _bool(self, body: Node, boost: float, path: str | None) -> Node | None:
        """Read a `bool`. An optional clause beside the main one is a boost, even with words."""
        required = self._all(_listed(body, "must"), boost, path)
        reach = self.reach
        optional = self._all(_listed(body, "should"), boost, path)
        main = required or [p for p in optional if not _is_phrase(p)] or optional
        self.has_others |= len(main) < len(required) + len(optional)
        self.reach = reach if required else self.reach
        return _sum_of(main, self._options(body).get("boost"))

    def _under_functions(
        self, kind: str, body: Node, boost: float, path: str | None
    ) -> Node | None:
        """Read the inner query of a query that applies functions to its score."""
        inner = body.get("positive" if kind == "boosting" else "query")
        functions = wire.encode({name: part for name, part in body.items() if part is not inner})
        if any(name in functions for name in _VECTOR_FUNCTIONS):
            raise Declined("vector")
        if b'"random_score"' in functions and b'"seed"' not in functions:
            raise Declined("random")  # each of our requests would see another order
        mode = "replace" if kind == "script_score" else body.get("boost_mode", "multiply")
        if mode == "replace" and b"_score" not in functions.replace(b'_score":', b""):
            return None  # the words only filter
        self.has_others = True
        return self._plain(inner, boost if mode in ("sum", "avg", "max") else math.inf, path)

    def _match(
        self, node: Node, kind: str, body: Node, boost: float, path: str | None
    ) -> Node | None:
        """Read a match query of any kind, given in the form of a `multi_match`."""
        text = body.get("query")
        fields, is_all = self._ours_among(_listed(body, "fields"), boost)
        if not isinstance(text, str) or not fields or not text.strip():
            return None
        options = {k: v for k, v in self._options(body).items() if is_all or k not in _STRICTNESS}
        lenient = {"lenient": True} if kind == "multi_match" else {}
        plain = {kind: {**options, "fields": fields, **lenient}}
        self.clauses.append(
            TextClause(node, plain, text, fields, path, _is_loose(body), self._boost(body))
        )
        return plain

    def _string(
        self, node: Node, is_simple: bool, body: Node, boost: float, path: str | None
    ) -> Node | None:
        """Read a `query_string` or a `simple_query_string`."""
        if not isinstance(text := body.get("query"), str):
            return None
        if len(text) > MAX_QUERY_CHARACTERS:
            raise Declined("too-long")
        asked = query_string.parse(text, is_simple)
        self.has_others |= not asked.is_bare
        usual = _listed(body, "fields") or _listed(body, "default_field")
        kind = "most_fields" if is_simple else body.get("type", "best_fields")
        options = {k: v for k, v in self._options(body).items() if k in _SHARED_WITH_MATCH}
        options |= {"fuzziness": "AUTO"} if asked.is_fuzzy and kind.endswith("st_fields") else {}
        is_loose, parts = asked.is_bare and _is_loose(body), []
        for field, words in asked.words.items():
            limit, own = math.inf if asked.has_boosts else boost, " ".join(words)
            if fields := self._ours_among(usual if field is None else [field], limit)[0]:
                match = {"query": own, "fields": fields, "type": kind, "lenient": True}
                parts.append({"multi_match": match | options})
                self.clauses.append(
                    TextClause(node, parts[-1], own, fields, path, is_loose, self._boost(body))
                )
        return _sum_of(parts)

    def _ours_among(self, given: Sequence[Any], boost: float) -> tuple[list[str], bool]:
        """Return the enriched fields among names and patterns, and whether all are."""
        fields, is_all = [], True
        for item in given or (self._schema.default_fields if self._schema else ["*"]):
            name, caret, weight = str(item).partition("^")
            found = self._schema.matching(name) if self._schema else [name]
            is_all &= found == [name]
            if found:
                suffix = caret + weight if self._keeps_boosts else ""
                fields += [field + suffix for field in found]
                self.reach = max(self.reach, boost * self._boost({"boost": weight or 1}))
        self.has_others |= not is_all
        return list(dict.fromkeys(fields)), is_all

    def _boost(self, body: Node) -> float:
        """Return a clause's own boost, and note that the query has one."""
        try:
            boost = float(wire.encode(body["boost"]).strip(b'"')) if "boost" in body else 1.0
        except ValueError:  # a field of that name
            return 1.0
        self.has_boosts |= boost != 1
        return boost

    def _options(self, body: Node) -> Node:
        """Return those members of a clause that `plain` keeps."""
        dropped = (
            {"_name", "inner_hits"} if self._keeps_boosts else {"_name", "inner_hits", "boost"}
        )
        return {name: value for name, value in body.items() if name not in dropped}


def _listed(body: Node, name: str) -> list[Any]:
    """Return a member that may be absent, single or a list, as a list."""
    value = body.get(name)
    return [] if value is None else as_list(value)


def _sum_of(parts: list[Node], boost: Any = None) -> Node | None:
    """Build a query that adds up the scores of its parts."""
    if len(parts) > 1 or (parts and boost is not None):
        return {"bool": {"should": parts, "boost": 1 if boost is None else boost}}
    return next(iter(parts), None)


def _is_phrase(plain: Node) -> bool:
    return plain.get("multi_match", {}).get("type") == "phrase"


def _is_loose(body: Node) -> bool:
    """Whether any one word is enough for a clause to match."""
    operator = str(body.get("operator") or body.get("default_operator") or "or").lower()
    return operator == "or" and "minimum_should_match" not in body and body.get("type") != "phrase"
