"""Takes documents out of what other programs put around them: bulk actions, hits and wrappers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import msgspec

from senserank.indexer.readers import json_files
from senserank.indexer.readers.records import ParsedRecord, Problem, ReadOptions
from senserank.semantics.errors import InputError

Item = ParsedRecord | Problem
Members = dict[str, msgspec.Raw]

_ACTIONS = ("index", "create", "update", "delete")
_ACTION_KEYS = re.compile(
    r"_(id|index|type)|_?(routing|version|version_type|retry_on_conflict)|pipeline|require_alias"
    r"|if_seq_no|if_primary_term|dynamic_templates|op_type"
)
_HIT_KEYS = re.compile(r"_\w+|sort|fields|highlight")
_USUAL_LISTS = ("items", "data", "documents", "docs", "results", "records", "rows", "entries")


def documents_in(items: Iterable[Item], options: ReadOptions) -> Iterator[Item]:
    """Yield the documents among JSON objects, which may be a bulk request's or a dump's."""
    action: tuple[str, Members] | None = None  # that waits for its document
    is_bulk = False
    for item in items:
        if action is None and (action := _action_in(item)):
            is_bulk, last = True, item
            if action[0] == "delete":
                yield _not_done(item, action[0])
                action = None
        elif action:
            yield _acted_on(item, *action, options)
            action = None
        elif isinstance(item, Problem):
            yield item
        elif is_bulk:
            yield Problem(item.place, "no bulk action comes before it", item.members)
        elif (source := _source_of_hit(item)) is not None:
            yield _with_id(replace(item, members=source), item.members, options)
        else:
            yield item
    if action:
        yield Problem(last.place, "no document follows this bulk action")


def _object_in(raw: msgspec.Raw) -> Members | None:
    try:
        return msgspec.json.decode(raw, type=Members)
    except (msgspec.DecodeError, UnicodeError):
        return None


def _action_in(item: Item) -> tuple[str, Members] | None:
    """Read a line such as {"index": {"_id": "1"}}."""
    if isinstance(item, Problem) or len(item.members) != 1:
        return None
    ((name, raw),) = item.members.items()
    target = _object_in(raw) if name in _ACTIONS else None
    is_action = target is not None and all(map(_ACTION_KEYS.fullmatch, target))
    return (name, target or {}) if is_action else None


def _acted_on(item: Item, action: str, target: Members, options: ReadOptions) -> Item:
    """Return the document that follows a bulk action."""
    if isinstance(item, Problem):
        return item
    return _not_done(item, action) if action == "update" else _with_id(item, target, options)


def _not_done(item: Item, action: str) -> Problem:
    reason = f"a bulk {action}; only `index` and `create` are carried out"
    return Problem(item.place, reason, item.members if isinstance(item, ParsedRecord) else None)


def _source_of_hit(item: ParsedRecord) -> Members | None:
    """Return the `_source` of a search's hit, as elasticdump writes one on each line."""
    is_hit = "_source" in item.members and all(map(_HIT_KEYS.fullmatch, item.members))
    return _object_in(item.members["_source"]) if is_hit else None


def _with_id(item: ParsedRecord, around: Members, options: ReadOptions) -> ParsedRecord:
    """Give a document the `_id` that was written around it, unless another field has its id."""
    if "_id" not in around or options.id_name != "_id":
        return item
    return replace(item, members=item.members | {"_id": around["_id"]}, has_id_around=True)


def unwrapped(only: ParsedRecord, options: ReadOptions, *, is_a_line: bool) -> list[Item]:
    """Return the documents of a file's only object: itself, or those of a list that it wraps.

    Raises InputError if either could be meant.
    """
    name, inner = json_files.only_list_in(only)
    outer = options.found_in(only)
    has_more = bool(inner) and bool(options.found_in(inner[0]) - outer - {options.id_name})
    if not has_more or options.id_name in outer or (outer and is_a_line):
        return [only]
    if outer and name.lower() not in _USUAL_LISTS:
        raise InputError(
            f"{only.place} has text both in {', '.join(sorted(outer))} and in the list {name!r}; "
            "put [ ] around it if it is one document, or else save only the list"
        )
    others = ", ".join(key for key in only.members if key != name)
    note = Problem(only.place, f"what is around the list {name!r}: {others}", is_left_out=True)
    return [note, *inner] if others else inner
