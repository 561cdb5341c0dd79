"""An application's search request as a task for the pipeline."""

from dataclasses import replace

from senserank.engine import wire
from senserank.rescorer.dsl.evidence import rules_of
from senserank.rescorer.dsl.query_text import QueryText
from senserank.rescorer.dsl.widen import Widener, add_lexicon, by_lexicon
from senserank.rescorer.pipeline import Task
from senserank.rescorer.plans import Declined
from senserank.rescorer.request import Search
from senserank.rescorer.response_format import is_on
from senserank.rescorer.target import Target
from senserank.semantics.model import Model
from senserank.semantics.ranking.queries import (
    MAX_QUERY_CHARACTERS,
    Query,
    is_short_as_a_name,
)
from senserank.semantics.ranking.recent_queries import read_query


def task_for(search: Search, target: Target, window: int, widener: Widener | None) -> Task:
    """Find the user's words and the business rules, and widen the query if there is a `widener`."""
    if target.schema.has_search_pipeline:
        raise Declined("search-pipeline")
    if widener is None and has_lexicon_words(search, target):
        widener = add_lexicon
    if widener:  # it changes the query in place
        copy = wire.decode_exactly(wire.encode(search.body["query"]))
        search = replace(search, body=search.body | {"query": copy})
    words = QueryText(search.body.get("query"), target.schema)
    if len(words.text) > MAX_QUERY_CHARACTERS:
        raise Declined("too-long")
    if not _has_whole_word(words, target.stored.model):
        raise Declined("no-words")
    rules = rules_of(search.body["query"], words, has_index_boosts="indices_boost" in search.body)
    if widener and not words.may_have_facets:
        widener(words, target)
    named = [clause.options["analyzer"] for clause in words.clauses if "analyzer" in clause.options]
    return Task(
        search,
        window,
        words.text,
        analyzers=target.schema.synonym_analyzers(named),
        name_fields=words.fields if is_short_as_a_name(words.text) else None,
        rules=rules,
        explains=is_on(search.body.get("explain")),
    )


def has_lexicon_words(search: Search, target: Target) -> bool:
    """Whether the index's lexicon lets other words match some of the user's."""
    if not target.lexicon.matches:
        return False
    return bool(by_lexicon(QueryText(search.body.get("query"), target.schema).text, target))


def _has_whole_word(words: QueryText, model: Model) -> bool:
    """Whether the text is more than beginnings of words. One that documents have is whole."""
    beginnings = {word for clause in words.clauses for word in clause.beginnings}
    if not beginnings.issuperset(words.text.split()):
        return True
    query = read_query(words.text, model)
    return isinstance(query, Query) and bool((query.terms < model.vocabulary.first_sense).any())
