"""Options that several commands share."""

import os
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from senserank.semantics.parameters import DEFAULTS, Parameters
from senserank.semantics.similarity import DEFAULT_MEASURE

Decorator = Callable[[Any], Any]

# click's own type makes the shell complete file names. The code that opens a path checks it.
PATH = click.Path(path_type=Path, readable=False)


def combined(*options: Decorator) -> Decorator:
    """Make one decorator of several options, which `--help` lists in this order."""

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def comma_list(_context: Any, _option: Any, value: str | None) -> list[str] | None:
    """Parse an option's value such as "title, text" into a list of names."""
    return None if value is None else [name.strip() for name in value.split(",") if name.strip()]


def _comma_numbers(_context: Any, _option: Any, value: str) -> tuple[float, ...]:
    return tuple(click.FLOAT(part) for part in value.split(","))


def _export_ca_cert(_context: Any, _option: Any, path: str | None) -> None:
    """Put the certificate's path in the environment, where our child processes find it too."""
    if path is not None:
        os.environ["SENSERANK_CA_CERT"] = path


def index_option(help_text: str, *, required: bool = False) -> Decorator:
    """Make the option `--index`, which reaches the command as `name`."""
    return click.option("--index", "name", metavar="NAME", required=required, help=help_text)


def format_option(*formats: str) -> Decorator:
    """Make the option `--format` for text and `formats`. It reaches the command as `form`."""
    choice = click.Choice(["text", *formats], case_sensitive=False)
    return click.option("--format", "form", type=choice, default="text", show_default=True)


url_option = combined(
    click.option(
        "--url", metavar="URL", help="The cluster. Default: SENSERANK_URL, else the local stack."
    ),
    click.option(
        "--ca-cert",
        metavar="FILE",
        type=click.Path(readable=False),
        callback=_export_ca_cert,
        expose_value=False,
        help="The certificate of its private CA. Default: SENSERANK_CA_CERT.",
    ),
)


def _widening(_context: Any, _option: Any, value: str | None) -> bool | str:
    return value if value == "fallback" else value == "true"


rescoring_options = combined(
    click.option(
        "--widen",
        type=click.Choice(["true", "false", "fallback"], case_sensitive=False),
        is_flag=False,
        flag_value="true",
        callback=_widening,
        help="Also match by true synonyms. With fallback: under a page of hits, and typos too.",
    ),
    click.option("--window", default=100, show_default=True, help="Hits to rescore."),
)

text_field_options = combined(
    click.option("--fields", callback=comma_list, help="The text fields. Default: title,text."),
    click.option(
        "--pwf-fields",
        callback=comma_list,
        help="The text fields in which a word counts more, as with a field boost; pwf stands for "
        "position weighting factor. Default: title.",
    ),
)

field_options = combined(
    text_field_options,
    click.option("--id-field", default="_id", show_default=True, help="The field with the id."),
)

# For the commands that store documents, where a missing id would lead to duplicates.
stored_field_options = combined(
    text_field_options,
    click.option("--id-field", help="The field with the id. Default: _id, else id."),
)

hit_options = combined(
    click.option("--size", default=10, show_default=True, help="Hits to show."),
    click.option(
        "--window", type=int, help="Candidates to rescore. Default: 100, or fewer for `similar`."
    ),
    click.option("--explain", is_flag=True, help="Show each score's parts, and what they mean."),
)

# The settings of the option for each field of `Parameters`.
_PARAMETERS: dict[str, dict[str, Any]] = {
    "sigma": {
        "help": "Papers A and B: how well a word must match, from 0 to 1, to count towards wf, "
        "the boost for matching more of the words."
    },
    "key_share": {"help": "Paper A: the share of a text's senses to keep as its key senses."},
    "rank": {"type": int, "help": "Paper B: the SVD rank. Default: the turning point."},
    "smoothing": {"help": "Paper B: its alpha."},
    "hownet": {"type": PATH, "help": "Paper C: a folder with your copy of HowNet."},
    "alpha": {"help": "Paper C: the weight of depth in the sememe tree."},
    "betas": {
        "default": ",".join(map(str, DEFAULTS.betas)),
        "callback": _comma_numbers,
        "help": "Paper C: the weights of a definition's four parts.",
    },
    "training": {
        "type": PATH,
        "help": "Paper C, vsm, gvsm: labelled documents to select features by.",
    },
    "label_field": {"help": "The field with their labels."},
    "features": {"help": "How many words to select."},
}


def measure_options(names: Sequence[str], default: str | None = DEFAULT_MEASURE) -> Decorator:
    """Make `--measure` and the papers' parameters, which reach the command as one `parameters`."""
    options = [
        click.option(
            "--measure",
            type=click.Choice(names, case_sensitive=False),
            default=default,
            help=f"Default: {default or 'topic vectors'}.",
        )
    ]
    for name, details in _PARAMETERS.items():
        settings = {"default": getattr(DEFAULTS, name), "show_default": True, **details}
        options.append(click.option(f"--{name.replace('_', '-')}", **settings))

    def decorate(command: Any) -> Any:
        @wraps(command)
        def with_parameters(**given: Any) -> Any:
            values = {item.name: given.pop(item.name) for item in fields(Parameters)}
            return command(parameters=Parameters(**values), **given)

        return combined(*options)(with_parameters)

    return decorate


encoder_option = click.option(
    "--encoder",
    metavar="NAME",
    help="Also use this ONNX encoder: a folder, or a name such as Xenova/all-MiniLM-L6-v2.",
)
