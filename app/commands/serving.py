"""`demo`, `up`, `down` and `status`."""

import logging

import click

import senserank
from senserank.commands.options import (
    format_option,
    index_option,
    show,
    url_option,
)
from senserank.terminal import as_json

log = logging.getLogger(__name__)


@click.command()
@click.argument("queries", nargs=-1)
@url_option
def demo(queries: tuple[str, ...], url: str | None) -> None:
    """Index WordNet's definitions; show BM25 beside senserank."""
    from senserank import output, showcase

    for result in showcase.demo(queries or showcase.QUERIES, progress=True, url=url):
        show(output.side_by_side_lines(result))
    log.info(f'Try your own: senserank search --index {showcase.DEMO_INDEX} --explain "words"')


@click.command()
@click.option("--redis", is_flag=True, help="Also a Redis for workers; its URL is printed first.")
def up(redis: bool) -> None:
    """Install and start the local OpenSearch; print its URL."""
    from senserank.stack.local import LocalRedis

    url = senserank.up(redis=redis)
    show([str(LocalRedis().url), url] if redis else [url])


@click.command()
def down() -> None:
    """Stop the local OpenSearch and Redis. The data stays."""
    log.info("Stopped the local stack" if senserank.down() else "It was not running")


@click.command()
@index_option(False, "Also report on this index.")
@format_option("json")
@url_option
def status(name: str | None, form: str, url: str | None) -> None:
    """Report on the cluster, and on an index."""
    from senserank import output

    state = senserank.status(name, url=url)
    show([as_json(state)] if form == "json" else output.status_lines(state))
