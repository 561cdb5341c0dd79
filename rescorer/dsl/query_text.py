"""Finding the user's words in a query."""

from collections.abc import Sequence
from typing import Any

from senserank.rescorer.dsl.clauses import TextClause, listed, read_clauses
from senserank.rescorer.dsl.compounds import UNDER_FUNCTIONS, opened, scored_query
from senserank.rescorer.plans import Declined
from senserank.rescorer.schema import Schema, Searched


class QueryText:
    """The user's words in a query, and the clauses that say what they are.

    With no schema, every field counts as enriched. Raises Declined if there are no such words.
    """

    def __init__(self, query: Any, schema: Schema | None) -> None:
        self._schema = schema
        self.may_have_facets = False  # among the clauses: words that the application put there
        self.clauses = self._typed(query, None)
        if not self.clauses:
            raise Declined("no-words" if schema is None else "other-fields")
        by_words: dict[frozenset[str], str] = {}
        for clause in self.clauses:
            by_words.setdefault(clause.words, clause.text)
        self.text = "\n\n".join(by_words.values())
        self.wordings = {*by_words, frozenset().union(*by_words)}

    @property
    def fields(self) -> Searched:
        """The enriched fields that the words are looked for in."""
        groups: Searched = {}
        for clause in self.clauses:
            known = groups.setdefault(clause.nested_path, [])
            known += [name for name in self.enriched_fields(clause) if name not in known]
        return groups

    def enriched_fields(self, clause: TextClause) -> dict[str, str]:
        """Return the enriched fields of a clause, each with its boost, such as "^3" or ""."""
        fields: dict[str, str] = {}
        for item in clause.fields or (self._schema.default_fields if self._schema else ["*"]):
            name, caret, boost = item.partition("^")
            found = self._schema.matching(name) if self._schema else [name]
            fields |= dict.fromkeys(found, caret + boost)
        return fields

    def _typed(self, node: Any, path: str | None) -> list[TextClause]:
        """Return the clauses that say what the user typed. `path` is their nested object."""
        kind, body = opened(node)
        if kind == "bool":
            required = self._without_facets([self._typed(n, path) for n in listed(body, "must")])
            optional = self._typed_in(listed(body, "should"), path)
            if required and str(body.get("minimum_should_match", 0)) == "0":
                return required  # other words beside them are the application's
            loose = [clause for clause in optional if not clause.is_phrase]
            return required + (loose or optional)
        if kind == "dis_max":
            return self._typed_in(listed(body, "queries"), path)
        if kind == "nested" and body.get("score_mode") != "none":
            return self._typed(body.get("query"), body.get("path"))
        if kind in UNDER_FUNCTIONS:
            return self._typed(scored_query(kind, body), path)
        clauses = read_clauses(node, path) if kind and kind != "term" else []
        return [clause for clause in clauses if self.enriched_fields(clause)]

    def _typed_in(self, nodes: Sequence[Any], path: str | None) -> list[TextClause]:
        return [clause for node in nodes for clause in self._typed(node, path)]

    def _without_facets(self, musts: list[list[TextClause]]) -> list[TextClause]:
        """Of the clauses of each `must`, keep those that are most like a search box's.

        Some applications send a facet, such as a category, as one more `must` with words.
        """
        titles = (
            {n for names in self._schema.title.values() for n in names} if self._schema else set()
        )

        def fields_of(clauses: list[TextClause]) -> frozenset[str]:
            return frozenset(name for clause in clauses for name in self.enriched_fields(clause))

        def likeness(clauses: list[TextClause]) -> tuple[bool, bool, int]:
            fields, is_phrase = fields_of(clauses), all(clause.is_phrase for clause in clauses)
            return not is_phrase, not titles.isdisjoint(fields), len(fields)

        musts = [clauses for clauses in musts if clauses]
        most = max(map(likeness, musts), default=None)
        main = [clauses for clauses in musts if likeness(clauses) == most]
        wordings = {clause.words for clauses in main for clause in clauses}
        self.may_have_facets |= len(wordings) > 1 and len(set(map(fields_of, main))) > 1
        return [clause for clauses in musts for clause in clauses if clause.words in wordings]
