"""Engine queries that find documents by a query's words, their synonyms and related words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from senserank.rescorer.schema import Schema, Searched
from senserank.semantics.analysis.chinese import has_han
from senserank.semantics.model import Model
from senserank.semantics.ranking.queries import Query
from senserank.semantics.ranking.spellings import lookalike_words, other_spellings
from senserank.semantics.ranking.synonyms import related_words, synonyms

MAX_CLAUSES = 800  # in all; this stays below the engine's limit of 1,024
MAX_WORDS = 128  # the rest of a long query hardly changes the candidates
MAX_SYNONYMS = 30
MAX_SYNONYM_PHRASES = 3  # each is a clause of its own, which costs the engine more
MAX_RELATED = 20
MAX_TITLE_WORDS = 8  # the words of a longer title find it anyway
MAX_EVIDENCE_CHARACTERS = 300
SPELLING_BOOST = 0.7
SYNONYM_BOOST = 0.4
RELATED_BOOST = 0.15
SECONDARY_BOOST = 0.1  # these fields repeat the text, so they only have to add candidates
# What the `exact` signal would put first must be a candidate, however common its words.
NAME_BOOST = 10_000  # far above any BM25 score of a short query
TITLE_BOOST = 100  # BM25 ranks a title with just the query's words above longer ones

Clause = dict[str, Any]


def candidate_query(query: Query, model: Model, schema: Schema, max_clauses: int) -> Clause:
    """Build the query by which `senserank search` finds its window."""
    fields = schema.searched
    room = _room(schema, max_clauses)
    by_weight = np.argsort(-query.weights, kind="stable")
    repeated = by_weight.repeat(query.counts[by_weight].clip(1, 3))
    words = [query.words[row] for row in repeated[:room]]
    clauses = any_of(words, fields, 1)
    text = query.text.body.encode(errors="replace").decode()
    if schema.title and len(query.order) <= min(MAX_TITLE_WORDS, room):
        clauses.append(match(text, schema.title, operator="and", boost=TITLE_BOOST))
    if not words:  # only stop words, which may be a quotation
        clauses.append(match(text, fields, type="phrase"))
    if query.may_be_name:
        name = match(text, fields, type="phrase")
        clauses.append({"constant_score": {"filter": name, "boost": NAME_BOOST}})
    # As typed, the words get the index's synonyms and all that its other fields make of them.
    if len(text.split()) <= room:
        if query.wordings or not model.language.is_english:
            clauses.append(match(text, fields))
        if schema.secondary:
            clauses.append(match(text, schema.secondary, type="best_fields", boost=SECONDARY_BOOST))
    if query.lexicon_notes:  # the engine does not know its groups
        clauses += any_of(_other_words(query)[:room], fields, 1)
    clauses += any_of(
        other_spellings(query, model, schema.is_stemmed)[:room], fields, SPELLING_BOOST
    )
    clauses += _expansion_clauses(query, model, words, schema, room // 2)
    return {"bool": {"should": clauses or [{"match_none": {}}], "minimum_should_match": 1}}


def key_word_query(words: list[str], schema: Schema, max_clauses: int) -> Clause:
    """Build the query by which `senserank similar` finds its window."""
    clauses = any_of(words[: _room(schema, max_clauses)], schema.searched, 1)
    return {"bool": {"should": clauses, "minimum_should_match": 1}}


def _room(schema: Schema, max_clauses: int) -> int:
    """Return how many of its own words a query may send."""
    fields = sum(map(len, (*schema.searched.values(), *schema.secondary.values())))
    return min(max(max_clauses // fields // 2, 1), MAX_WORDS)


def _other_words(query: Query) -> list[str]:
    """Return the words of the query's other wordings that count for one of its terms."""
    typed = {word.lower() for word in query.words}
    words = (word for wording in query.wordings for word in wording.lower().split())
    return [word for word in dict.fromkeys(words) if word not in typed]


def evidence_query(query: Query, model: Model, schema: Schema, max_clauses: int) -> Clause | None:
    """Build the query by whose scores the engine gets a say, where it may read a text better.

    That is so outside English, and for a query that has only stop words.
    """
    text = query.text.body.encode(errors="replace").decode()
    if not len(query.terms):
        return match(text, schema.searched, type="phrase")
    is_short = len(text) <= min(MAX_EVIDENCE_CHARACTERS, max_clauses // 2)
    if model.language.is_english or query.wordings or not is_short:
        return None
    return match(text, schema.searched)


def _expansion_clauses(
    query: Query, model: Model, sent: Sequence[str], schema: Schema, room: int
) -> list[Clause]:
    """Build clauses that match by synonyms and related words, up to `room` of each.

    `sent` are the words that the query has already.
    """
    found = synonyms(query, model, sent, is_stemmed=schema.is_stemmed)
    words = [form for form in found if " " not in form][:MAX_SYNONYMS]
    words += lookalike_words(query, model)[:MAX_SYNONYMS]
    phrases = [form for form in found if " " in form][:MAX_SYNONYM_PHRASES]
    related = [*query.synonyms, *related_words(query, model)][:MAX_RELATED]
    return [
        *any_of([*words, *phrases][:room], schema.searched, SYNONYM_BOOST),
        *any_of(related[:room], schema.searched, RELATED_BOOST),
    ]


def among_the_first(ids: Sequence[str]) -> Clause:
    """Build a clause that makes candidates of these documents, whatever their words."""
    return {"constant_score": {"filter": {"ids": {"values": ids}}, "boost": NAME_BOOST}}


def match(text: str, fields: Searched, **options: Any) -> Clause:
    """Build a `multi_match` on fields that may lie in nested objects."""
    options = {"query": text, "type": "most_fields", "lenient": True, **options}
    clauses = [
        _within(path, {"multi_match": {**options, "fields": names}})
        for path, names in fields.items()
    ]
    return clauses[0] if len(clauses) == 1 else {"bool": {"should": clauses}}


def any_of(items: list[str], fields: Searched, boost: float) -> list[Clause]:
    """Build clauses that match any of some words and phrases."""
    # The engine matches Chinese by the character, and only a phrase holds a word together.
    phrases = [item for item in items if " " in item or has_han(item)]
    words = " ".join(item for item in items if item not in phrases)
    clauses = [match(phrase, fields, type="phrase", boost=boost) for phrase in phrases]
    return [match(words, fields, boost=boost), *clauses] if words else clauses


def _within(path: str | None, query: Clause) -> Clause:
    """Wrap a query for the nested object at `path`, if there is one."""
    if path is None:
        return query
    return {"nested": {"path": path, "query": query, "score_mode": "max", "ignore_unmapped": True}}
