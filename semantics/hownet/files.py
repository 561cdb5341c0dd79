"""Reading HowNet: the classic glossary and tree, or OpenHowNet's records and taxonomy."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from senserank.semantics.errors import InputError
from senserank.semantics.hownet.definitions import Item, classic_items, nested_items

log = logging.getLogger(__name__)

MAX_SEMEMES = 5000  # HowNet has about 2,200, and their similarities are a dense matrix
_SNIFFED_CHARACTERS = 4096
_MIN_FITTING_SHARE = 0.2  # of its first lines, for a file to be of a kind
_LINES = {
    "records": re.compile(r"(?im)^[ \t]*(W_C|W_E|DEF|NO\.)[ \t]*=(.*)"),
    "tree": re.compile(r"(?m)^[ \t]*(\d+)[ \t]+(\S+\|\S+?)\]?[ \t]+(\d+)[ \t]*$"),
    "taxonomy": re.compile(r"(?im)^[ \t]*(\S+\|\S+)[ \t]+(hypernym|hyponym)[ \t]+(\S+)[ \t]*$"),
    "glossary": re.compile(
        r"(?m)^[ \t]*(\S.{0,200}?)[ \t]+[A-Za-z]+[ \t]+(\S*\|.*|\(.*\|.*|\{.*|(?<=\t)\w+[ \t]*)$"
    ),
}


@dataclass(frozen=True)
class HowNet:
    """HowNet's tree of sememes, and its definitions of words in terms of them."""

    sememes: list[str]  # a name may recur
    parents: list[int]  # a root is its own
    definitions: dict[str, list[str]]  # by word
    items: Callable[[str], Iterator[Item]]  # parses a definition


def read_hownet(given: str | os.PathLike[str]) -> HowNet:
    """Read HowNet from a folder, or from one dictionary file and the tree beside it.

    Files are told apart by their content, not by their names.
    """
    path = Path(given)
    if not path.exists():
        raise InputError(f"cannot read HowNet: there is no {path}")
    folder = path if path.is_dir() else path.parent
    kinds = {item: _kind(item) for item in sorted(folder.iterdir()) if item.is_file()}
    dictionaries = [
        item
        for item, kind in kinds.items()
        if kind in ("records", "glossary") and path in (folder, item)
    ]
    if not dictionaries:
        raise InputError(f"{path} holds no HowNet glossary or W_C= and DEF= records, in UTF-8")
    if len(dictionaries) > 1:
        names = ", ".join(item.name for item in dictionaries)
        raise InputError(f"{path} holds several dictionaries ({names}); name one")
    text = _read(dictionaries[0])
    is_classic = kinds[dictionaries[0]] == "glossary"
    definitions = _glossary(text, dictionaries[0]) if is_classic else _records(text)
    # Early HowNet has records too, but in the classic notation.
    is_nested = not is_classic and any(":" in d for found in definitions.values() for d in found)
    order = ("taxonomy", "tree") if is_nested else ("tree", "taxonomy")
    trees = [item for wanted in order for item, kind in kinds.items() if kind == wanted]
    if not trees:
        raise InputError(
            f"{folder} holds no sememe tree in UTF-8: WHOLE.DAT or sememe_triples_taxonomy.txt"
        )
    parse_tree = _tree if kinds[trees[0]] == "tree" else _taxonomy
    sememes, parents = parse_tree(_read(trees[0]))
    if len(sememes) > MAX_SEMEMES:
        raise InputError(f"{trees[0]} has {len(sememes):,} sememes; the limit is {MAX_SEMEMES:,}")
    return HowNet(sememes, parents, definitions, nested_items if is_nested else classic_items)


def _kind(path: Path) -> str | None:
    """Return the key of `_LINES` that the file's first lines fit, or None."""
    try:
        with path.open(encoding="utf-8-sig") as stream:
            start = stream.read(_SNIFFED_CHARACTERS)
    except (UnicodeError, OSError):  # the folder may hold anything else
        return None
    lines = len([line for line in start.splitlines() if line.strip()])
    for kind, line in _LINES.items():
        if len(line.findall(start)) > _MIN_FITTING_SHARE * lines:
            return kind
    return None


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save the file as UTF-8") from error


def _glossary(text: str, path: Path) -> dict[str, list[str]]:
    """Parse the classic glossary: each line has a word, a part of speech and a definition."""
    definitions, unread = defaultdict(list), []
    for number, line in enumerate(text.split("\n"), 1):
        if found := _LINES["glossary"].match(line):
            definitions[found[1]].append(found[2].strip())
        elif line.strip():
            unread.append(number)
    if unread:
        log.warning(f"{path}: {len(unread):,} lines are no definition, such as line {unread[0]}")
    return dict(definitions)


def _records(text: str) -> dict[str, list[str]]:
    """Parse `W_C=`, `W_E=` and `DEF=` records into each word's distinct definitions.

    A concept has one record for each pair of a Chinese and an English word.
    """
    definitions: dict[str, dict[str, None]] = defaultdict(dict)
    words: dict[str, str] = {}
    for name, value in _LINES["records"].findall(text):
        if name.upper() == "DEF":
            for word in filter(None, words.values()):
                definitions[word][value.strip()] = None
        if name.upper() in ("DEF", "NO."):
            words = {}
        else:
            words[name.upper()] = value.strip()
    return {word: list(found) for word, found in definitions.items()}


def _tree(text: str) -> tuple[list[str], list[int]]:
    """Parse the classic tree, WHOLE.DAT, into its sememes and the row of each one's parent."""
    lines = _LINES["tree"].findall(text)
    row_of = {int(number): row for row, (number, _, _) in enumerate(lines)}
    parents = [row_of.get(int(parent), row) for row, (_, _, parent) in enumerate(lines)]
    return [name for _, name, _ in lines], parents


def _taxonomy(text: str) -> tuple[list[str], list[int]]:
    """Parse OpenHowNet's triples into sememes and parents. In `A hypernym B`, B is the parent."""
    parent_of: dict[str, str] = {}
    for first, relation, second in _LINES["taxonomy"].findall(text):
        child, parent = (first, second) if relation.lower() == "hypernym" else (second, first)
        parent_of.setdefault(child, parent)
    row_of = {name: row for row, name in enumerate(sorted({*parent_of, *parent_of.values()}))}
    return list(row_of), [row_of[parent_of.get(name, name)] for name in row_of]
