"""The commands `demo`, `up`, `down`, `status` and `serve`."""

import logging
from typing import Any

import click

import senserank
from senserank.cli.commands.options import (
    format_option,
    index_option,
    rescoring_options,
    url_option,
)
from senserank.terminal import as_json, ending_as_on_ctrl_c, show

log = logging.getLogger(__name__)

_FROM_VARIABLES = "Each option may be a variable instead, such as SENSERANK_SERVE_CACHE_SIZE=512."


@click.command()
@click.argument("queries", nargs=-1)
@url_option
def demo(queries: tuple[str, ...], url: str | None) -> None:
    """Index WordNet's definitions; show BM25 beside senserank."""
    from senserank.api.demo import DEMO_INDEX, QUERIES
    from senserank.cli.render.demo import demo_lines

    show(demo_lines(senserank.demo(queries or QUERIES, progress=True, url=url)))
    log.info(f'Try your own: senserank search --index {DEMO_INDEX} --explain "words"')


@click.command()
@click.option("--redis", is_flag=True, help="Also a Redis for workers; its URL is printed first.")
def up(redis: bool) -> None:
    """Install and start the local OpenSearch; print its URL."""
    from senserank.local_stack.services import LocalRedis

    url = senserank.up(redis=redis)
    show([str(LocalRedis().url), url] if redis else [url])


@click.command()
def down() -> None:
    """Stop the local OpenSearch and Redis. The data stays."""
    log.info("Stopped the local stack" if senserank.down() else "It was not running")


@click.command()
@index_option("Also report on this index.")
@format_option("json")
@url_option
def status(name: str | None, form: str, url: str | None) -> None:
    """Report on the cluster, and on an index."""
    from senserank.cli.render.status import status_lines

    state = senserank.status(name, url=url)
    show([as_json(state)] if form == "json" else status_lines(state))


@click.command(context_settings={"auto_envvar_prefix": "SENSERANK_SERVE"}, epilog=_FROM_VARIABLES)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=9201, show_default=True, help="0 takes any free one.")
@click.option("--workers", type=click.IntRange(1), default=1, show_default=True, help="Processes.")
@rescoring_options
@click.option("--enrich-writes", is_flag=True, help="Keep every companion current.")
@click.option(
    "--cache-size", default=256.0, show_default=True, help="Megabytes of profiles to keep."
)
@click.option("--index", metavar="NAME", help="The default for the page and for reranking.")
@click.option(
    "--max-body",
    type=click.FloatRange(0, 1000),
    default=10,
    show_default=True,
    help="Megabytes in a search.",
)
@click.option("--timeout", default=60.0, show_default=True, help="Seconds to wait for a search.")
@click.option("--shadow", is_flag=True, help="Keep the engine's order; log what would have moved.")
@click.option("--percent", default=100.0, show_default=True, help="Of users to rescore for.")
@click.option(
    "--sticky-header",
    metavar="NAME",
    default="X-Senserank-User",
    show_default=True,
    help="Keeps each user in one group.",
)
@click.option("--access-log", metavar="FILE", help="Log each request as JSON; - is the output.")
@click.option("--log-queries", is_flag=True, help="Log the user's words too.")
@click.option(
    "--log-level",
    type=click.Choice(["debug", "info", "warning", "error"], case_sensitive=False),
    default="info",
    show_default=True,
    help="The least that is logged.",
)
@url_option
def serve(**options: Any) -> None:
    """Run a proxy that rescores an application's own searches."""
    with ending_as_on_ctrl_c():
        senserank.serve(**options)
