"""Renders the demo: BM25's hits beside senserank's."""

from collections.abc import Iterator
from itertools import zip_longest

from senserank.api.demo import SideBySide
from senserank.cli.render.explanations import legend_lines
from senserank.cli.render.hits import hit_lines
from senserank.cli.render.text import WIDTH, excerpt
from senserank.terminal import one_line

_COLUMN_WIDTH = WIDTH // 2 - 3  # each column has a margin of three characters


def demo_lines(results: list[SideBySide]) -> Iterator[str]:
    """Yield two columns of hits for each query, the first hit's explanation, and one legend."""
    explanation = None
    for result in results:
        yield from _columns(result)
        if result.senserank:
            text, hit = result.senserank[0]
            explanation = hit.explanation or explanation
            yield "   Why senserank's first hit scores as it does:"
            yield from hit_lines(1, hit, text)
    yield from legend_lines(explanation)


def _columns(result: SideBySide) -> Iterator[str]:
    yield f'\n"{one_line(result.query)}"'
    yield f"   {'BM25':<{_COLUMN_WIDTH}}   senserank"
    rescored = [text for text, _ in result.senserank]
    for rank, pair in enumerate(zip_longest(result.bm25, rescored, fillvalue=("", "")), 1):
        left, right = (excerpt(text, _COLUMN_WIDTH) for text in pair)
        yield f"{rank}. {left:<{_COLUMN_WIDTH}}   {right}".rstrip()
