"""Options that several commands share."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from senserank.semantics.parameters import DEFAULTS, Parameters
from senserank.semantics.similarity import DEFAULT_MEASURE


def _use_ca(_context: Any, _option: Any, path: str | None) -> None:
    if path is not None:
        os.environ["SENSERANK_CA_CERT"] = path  # where the processes that we start find it too


def url_option(command: Any) -> Any:
    trust = "The certificate of its private CA. Default: SENSERANK_CA_CERT."
    place = "The cluster. Default: SENSERANK_URL, else the local stack."
    click.option("--ca-cert", metavar="FILE", callback=_use_ca, expose_value=False, help=trust)(
        command
    )
    return click.option("--url", metavar="URL", help=place)(command)


def index_option(required: bool, help_text: str) -> Callable[[Any], Any]:
    return click.option("--index", "name", metavar="NAME", required=required, help=help_text)


def format_option(*formats: str) -> Callable[[Any], Any]:
    choice = click.Choice(["text", *formats], case_sensitive=False)
    return click.option("--format", "form", type=choice, default="text", show_default=True)


def comma_list(_context: Any, _option: Any, value: str | None) -> list[str] | None:
    return None if value is None else [name.strip() for name in value.split(",") if name.strip()]


def field_options(command: Any) -> Any:
    option = click.option("--id-field", default="_id", show_default=True, help="The id's field.")
    return text_field_options(option(command))


def text_field_options(command: Any) -> Any:
    for option in (
        click.option("--pwf-fields", callback=comma_list, help="Weightier ones. Default: title."),
        click.option("--fields", callback=comma_list, help="The text fields. Default: title,text."),
    ):
        command = option(command)
    return command


def show(lines: Iterable[str]) -> None:
    if text := "\n".join(lines):
        click.echo(text)


def _numbers(_context: Any, _option: Any, value: str) -> tuple[float, ...]:
    return tuple(click.FLOAT(part) for part in value.split(","))


_PARAMETERS: dict[str, dict[str, Any]] = {
    "sigma": {"help": "Papers A and B: the relevance from which a term counts towards wf."},
    "key_share": {"help": "Paper A: the share of a text's senses that are key senses."},
    "rank": {"type": int, "help": "Paper B: the SVD rank. Default: the turning point."},
    "smoothing": {"help": "Paper B: its alpha."},
    "hownet": {"type": Path, "help": "Paper C: a folder with your copy of HowNet."},
    "alpha": {"help": "Paper C: the weight of depth in the sememe tree."},
    "betas": {
        "default": ",".join(map(str, DEFAULTS.betas)),
        "callback": _numbers,
        "help": "Paper C: the weights of a definition's four parts.",
    },
    "training": {
        "type": Path,
        "help": "Paper C, vsm, gvsm: labelled documents to select features by.",
    },
    "label_field": {"help": "The field with their labels."},
    "features": {"help": "How many words to select."},
}


def measure_options(
    names: Sequence[str], default: str | None = DEFAULT_MEASURE
) -> Callable[[Any], Any]:
    """`--measure` and the papers' parameters, which reach the command as one `parameters`."""

    def decorate(command: Any) -> Any:
        @wraps(command)
        def with_parameters(**options: Any) -> Any:
            values = {item.name: options.pop(item.name) for item in fields(Parameters)}
            return command(parameters=Parameters(**values), **options)

        for name, details in reversed(_PARAMETERS.items()):
            settings = {"default": getattr(DEFAULTS, name), "show_default": True, **details}
            click.option(f"--{name.replace('_', '-')}", **settings)(with_parameters)
        choice = click.Choice(names, case_sensitive=False)
        note = f"Default: {default or 'topic vectors'}."
        return click.option("--measure", type=choice, default=default, help=note)(with_parameters)

    return decorate


def hit_options(command: Any) -> Any:
    for option in (
        click.option("--explain", is_flag=True, help="Show the parts of each score."),
        click.option("--window", default=100, show_default=True, help="Candidates to rescore."),
        click.option("--size", default=10, show_default=True, help="Hits to show."),
    ):
        command = option(command)
    return command
