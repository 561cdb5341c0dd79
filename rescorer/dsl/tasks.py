"""An application's search request as a task for the pipeline."""

import math

from senserank.rescorer.dsl.query_text import QueryText
from senserank.rescorer.dsl.widen import widen
from senserank.rescorer.pipeline import Task
from senserank.rescorer.plans import Declined
from senserank.rescorer.request import Search
from senserank.rescorer.response_format import is_on
from senserank.rescorer.score_merge import WEIGHTED, WORDS, Boosts
from senserank.rescorer.target import Target
from senserank.semantics.ranking.queries import (
    MAX_QUERY_CHARACTERS,
    Query,
    is_short_as_a_name,
    read_queries,
)


def task_for(search: Search, target: Target, window: int, widens: bool) -> Task:
    """Find the user's words and the boosts on them. If it `widens`, it changes `search`."""
    if target.schema.has_search_pipeline:
        raise Declined("search-pipeline")
    words = QueryText(search.body.get("query"), target.schema)
    if len(words.text) > MAX_QUERY_CHARACTERS:
        raise Declined("too-long")
    by_index = "indices_boost" in search.body
    has_others, weighted, query = words.has_others or by_index, None, None
    named = {WORDS: words.plain} if has_others or words.has_boosts else {}
    if has_others and words.has_boosts:
        weighted = QueryText(search.body["query"], target.schema, keeps_boosts=True)
        named[WEIGHTED] = weighted.plain
    if widens:
        reading = next(read_queries([words.text], target.stored.model))
        if not isinstance(reading, Query) or not len(reading.terms):
            raise Declined("no-words")
        widen(words, weighted, query := reading, target)
    return Task(
        search,
        window,
        words.text,
        query,
        name_fields=words.fields if is_short_as_a_name(words.text) else None,
        boosts=Boosts(named, math.inf if by_index else words.reach),
        explains=is_on(search.body.get("explain")),
    )
