"""Keeps a run of `index` from doubling the documents of earlier runs, or replacing other ones.

An id that the user has not stated may be taken: two folders have one name, and two tables both
count from 1.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any

from senserank.engine.cluster import Cluster
from senserank.engine.search import MAX_HITS, EngineHit, search_whole, with_ids
from senserank.indexer.batch_size import batches
from senserank.indexer.readers.corpus import Corpus, Document, content_id, implied_id
from senserank.indexer.readers.input_files import InputFile
from senserank.indexer.readers.records import IMPLIED_ID, ReadOptions
from senserank.mappings.fields import Fields
from senserank.mappings.indexes import IndexState
from senserank.mappings.model_store import Store
from senserank.mappings.origins import Origins, read_origins, save_origins
from senserank.semantics.errors import InputError

_MIN_SHARED_WORDS = 0.2  # of those in either text, for one to be an edit of the other
_CONTENT_ID = re.compile(r"[0-9a-f]{24}(-\d+)?")
_WHOLE_NUMBER = re.compile(r"-?\d{1,18}")
_WORD = re.compile(r"\w+")


class EarlierLoads:
    """What an index holds already, as far as that bears on the ids of a new input."""

    def __init__(
        self, cluster: Cluster, index: str, states: list[IndexState], fields: Fields
    ) -> None:
        self._cluster, self._index, self._states, self._fields = cluster, index, states, fields
        self._store = Store(cluster, index)
        self._is_empty = not any(state.count(cluster) for state in states)
        self._origins = Origins() if self._is_empty else read_origins(self._store, index)
        self._folders: list[tuple[str, str]] = []  # of this run
        self._is_named = False

    def name_folders(self, corpus: Corpus, given: str | None) -> None:
        """Choose the name that the ids of each folder's pages begin with.

        It is the `given` one, else that of an earlier run, else as much of the folder's path as
        tells it from the input's other folders.
        """
        folders = list(dict.fromkeys(s.root for s in corpus.sources if s.may_be_page))
        if given is not None and (len(folders) != 1 or not given.strip("/")):
            raise InputError("--folder-name takes a name, and is for one folder of pages")
        earlier = dict(self._origins.folders)
        names = {
            folder: (given or "").strip("/")
            or earlier.get(_text_of(folder))
            or _distinct(folder, folders)
            for folder in folders
        }
        corpus.sources = [replace(s, folder_name=names.get(s.root)) for s in corpus.sources]
        self._folders = [(_text_of(folder), name) for folder, name in names.items()]
        self._is_named = given is not None

    def check_pages(self, corpus: Corpus, options: ReadOptions) -> None:
        """Raise InputError if a page would replace one that may have come from another folder."""
        rivals = {
            name: other
            for folder, name in self._folders
            for other, its_name in self._origins.folders
            if its_name == name and other != folder and not self._is_named
        }
        doubtful = [s for s in corpus.sources if s.may_be_page and s.folder_name in rivals]
        pages = (item for item in corpus.read(options, doubtful) if isinstance(item, Document))
        for page, stored in self._with_stored(pages):
            name = next((name for name in rivals if page.id.startswith(f"{name}/")), None)
            if name and self._fields.text_of(page.source) != self._fields.text_of(stored.source):
                raise InputError(
                    f"{page.place} would replace {page.id!r}, which may be from {rivals[name]}; to "
                    f"keep both give another --folder-name, and to replace it --folder-name {name}"
                )

    def check_implied_ids(self, sample: Sequence[Document], sources: Sequence[InputFile]) -> None:
        """Raise InputError if most of a new file's `id`s belong to unrelated documents."""
        if self._is_empty or {_text_of(source.path) for source in sources} <= {
            *self._origins.files
        }:
            return
        pairs = list(self._with_stored(self.with_stored_ids(map(replace, sample))))
        unrelated = [new for new, old in pairs if self._likeness(new, old) < _MIN_SHARED_WORDS]
        if len(unrelated) > max(len(pairs) / 2, 1):
            raise InputError(
                f"{unrelated[0].place}: the index has quite another document with this "
                f"{IMPLIED_ID}; replace such ones with --id-field {IMPLIED_ID}, or keep both with "
                "--id-field _id"
            )

    def with_stored_ids(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Give each document the id that it has in the index, if that was made from its content."""
        for part in batches(documents, attrgetter("size")):
            if not self._is_empty and (asked := [item for item in part if item.may_have_twin]):
                twins = self._twins_of(asked)
                for item in asked:
                    if found := twins.get(content_id(item.source)) or twins.get(f"={item.id}"):
                        item.id = max(found, key=lambda old: self._likeness(item, old)).id
            yield from part

    def save(self, sources: Sequence[InputFile], *, has_implied_ids: bool) -> None:
        """Note where this run's documents come from."""
        named = {name for _, name in self._folders if self._is_named}
        earlier = [pair for pair in self._origins.folders if pair[1] not in named]
        files = [_text_of(source.path) for source in sources if has_implied_ids]
        if self._folders or files:
            origins = Origins([*earlier, *self._folders], [*self._origins.files, *files])
            save_origins(self._store, self._index, origins)

    def _with_stored(self, documents: Iterable[Document]) -> Iterator[tuple[Document, EngineHit]]:
        """Yield those documents whose id the index has, each with the stored one."""
        for part in batches(documents, attrgetter("size")):
            found = with_ids(self._cluster, self._index, [item.id for item in part])
            yield from ((item, found[item.id][0]) for item in part if item.id in found)

    def _twins_of(self, documents: list[Document]) -> dict[str, list[EngineHit]]:
        """Find documents stored under an id from their content, by that id and by "=" + `id`."""
        ids = [item.id for item in documents]
        ways: list[dict[str, Any]] = [
            {"ids": {"values": [content_id(item.source) for item in documents]}}
        ]
        for path, kind in dict(
            pair for state in self._states for pair in _id_fields(state)
        ).items():
            values = ids if kind == "keyword" else [*filter(_WHOLE_NUMBER.fullmatch, ids)]
            ways.append({"terms": {path: values}})
        query = {
            "bool": {
                "should": ways,
                "minimum_should_match": 1,
                "must_not": {"ids": {"values": ids}},
            }
        }
        twins: dict[str, list[EngineHit]] = {}
        for hit in search_whole(self._cluster, self._index, {"query": query, "size": MAX_HITS}):
            if _CONTENT_ID.fullmatch(hit.id):
                for key in (hit.id, f"={implied_id(hit.source)}"):
                    twins.setdefault(key, []).append(hit)
        return twins

    def _likeness(self, new: Document, old: EngineHit) -> float:
        """Return the share of two documents' words that both have."""
        texts = (" ".join(self._fields.text_of(item.source)).casefold() for item in (new, old))
        one, other = (set(_WORD.findall(text)) for text in texts)
        return len(one & other) / len(one | other) if one or other else 1.0


def _id_fields(state: IndexState) -> Iterator[tuple[str, str]]:
    """Yield the path and type of each field in which the column `id` can be looked up exactly."""
    for path, kind in state.types.items():
        is_id = path.lower().partition(".")[0] == IMPLIED_ID and path.count(".") <= 1
        if is_id and kind in ("keyword", "long") and state.mapped[path].get("index", True):
            yield path, kind


def _distinct(folder: Path, folders: list[Path]) -> str:
    """Return the shortest end of a folder's path that none of the other folders has."""
    depth = 1
    while any(
        other != folder and other.parts[-depth:] == folder.parts[-depth:] for other in folders
    ):
        depth += 1
    return "/".join(folder.parts[1:][-depth:])


def _text_of(path: Path) -> str:
    return str(path).encode(errors="replace").decode()
