"""Renders the hits of a search as text, as JSON and as a TREC run."""

import re
from collections.abc import Callable, Iterator
from textwrap import wrap
from typing import Any
from urllib.parse import quote

from senserank.cli.render.explanations import explanation_lines
from senserank.cli.render.text import WIDTH, excerpt
from senserank.rescorer.explain import Explanation
from senserank.rescorer.searcher import Hit
from senserank.terminal import as_json, one_line

_TEXT_WIDTH = WIDTH - 25  # the rest is for the rank, the score and a usual id
_PASSAGE_INDENT: dict[str, Any] = {"initial_indent": " " * 13, "subsequent_indent": " " * 13}
_BREAKS_TREC_COLUMNS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]")


def hits_as_json(hits: list[Hit], **heading: str) -> str:
    """Return one JSON object with the members of `heading`, and then the hits."""
    items = []
    for rank, hit in enumerate(hits, 1):
        item: dict[str, Any] = {
            "rank": rank,
            "id": hit.id,
            "score": hit.score,
            "source": hit.raw_source,
        }
        if hit.passage:
            item["passage"] = hit.passage
        if hit.explanation:
            item["explanation"] = hit.explanation
        items.append(item)
    return as_json({**heading, "hits": items})


def trec_lines(query_id: str, hits: list[Hit]) -> Iterator[str]:
    """Yield a line of a TREC run for each hit, with white space in ids percent-encoded."""

    def column(text: str) -> str:
        return _BREAKS_TREC_COLUMNS.sub(lambda found: quote(found[0]), text)

    for rank, hit in enumerate(hits, 1):
        yield f"{column(query_id)} Q0 {column(hit.id)} {rank} {hit.score:.6f} senserank"


def query_heading(query_id: str, query: str) -> str:
    """Return the line that goes above the hits of one query of a batch."""
    return one_line(f"# {query_id}: {query}")


def page_lines(hits: list[Hit], text_of: Callable[[Hit], tuple[str, str]]) -> Iterator[str]:
    """Yield the lines of all the hits. `text_of` gives a hit's title and body."""
    for rank, hit in enumerate(hits, 1):
        yield from hit_lines(rank, hit, text_of(hit))


def first_explanation(hits: list[Hit]) -> Explanation | None:
    """Return the explanation of the first hit that has one."""
    return next((hit.explanation for hit in hits if hit.explanation), None)


def hit_lines(rank: int, hit: Hit, text: tuple[str, str]) -> Iterator[str]:
    """Yield a hit's line, and its explanation if it has one."""
    yield f"{rank:>2}. {hit.score:7.3f}  {one_line(hit.id)}  {excerpt(text, _TEXT_WIDTH)}"
    if hit.passage:
        yield from wrap(one_line(f"... {hit.passage}"), WIDTH, **_PASSAGE_INDENT)
    if hit.explanation:
        yield from explanation_lines(hit.explanation)
