"""The current profile of each hit: from the cache, else from the companion, else from its text.

All three give the same profile, so the order never depends on how far `enrich` has got. Only an
encoder is too slow to run on documents during a search.
"""

import logging
import time
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from cachetools.func import ttl_cache

from senserank.engine.cluster import Cluster
from senserank.engine.documents import FIRST_READ, next_read_size
from senserank.engine.errors import EngineError
from senserank.mappings import profile_codec
from senserank.mappings.companion import Companion
from senserank.mappings.entries import Entry, hash_of
from senserank.rescorer.fetch import Fetcher, Found, Moved
from senserank.rescorer.plans import Declined, Plan
from senserank.rescorer.profile_cache import Known, ProfileCache
from senserank.rescorer.profile_pieces import Profile, split
from senserank.rescorer.target import Target
from senserank.semantics.profiles import Text, profile_texts

log = logging.getLogger(__name__)

MAX_PROFILED_CHARACTERS = 3_000_000  # for one search
MAX_READ_BYTES = 50_000_000  # of documents whose text one search has to check
PRIVATE_SECONDS = 60  # for how long a caller's own view of a document is kept


class _Text(NamedTuple):
    """A hit's text, as the caller may read it."""

    text: Text
    field_mask: int
    is_of_hit: bool  # not if the document was written again after the query phase


class Outdated(Exception):
    """The indexes or their model may have changed since the target was looked up."""


@dataclass(frozen=True)
class ProfileSources:
    """What outlives a search: the cache, and the cluster as we may read it."""

    cache: ProfileCache
    cluster: Cluster


class ProfileLookup:
    """Gets the profiles and texts of one search's hits.

    Text is read as the caller, and the companion as us. Unless the target `is_recent`, any sign
    that it no longer holds raises Outdated.
    """

    def __init__(
        self,
        hits: Sequence[Found],
        target: Target,
        fetcher: Fetcher,
        sources: ProfileSources,
        *,
        is_recent: bool,
    ) -> None:
        self._hits, self._target, self._fetcher = hits, target, fetcher
        self._cache, self._cluster, self._is_recent = sources.cache, sources.cluster, is_recent
        by_name = {name: target.index(name) for name in {hit.index for hit in hits}}
        if not is_recent and not all(map(target.has, by_name)):  # as after a rollover
            raise Outdated
        self._indexes = [by_name[hit.index] for hit in hits]
        self._keys = [(by_name[hit.index].basis, hit.id, hit.routing) for hit in hits]
        self._period = int(time.monotonic() / PRIVATE_SECONDS)
        self._model = target.stored.model
        self._known: list[Known | None] = []
        self._texts: dict[int, _Text] = {}  # by row

    def profiles(self) -> Plan[list[Profile | None]]:
        """Return each hit's profile, or None if it has no text that can be read."""
        self._known = known = [
            item if item and item.write == (hit.seq_no, hit.primary_term) else None
            for item, hit in zip(self._cache.get(self._keys), self._hits, strict=True)
        ]
        missing = [row for row, item in enumerate(known) if item is None]
        kept = self._cache.get([*map(self._private_key, missing)])
        private = {
            row: item if item and item.write == self._private_write(row) else None
            for row, item in zip(missing, kept, strict=True)
        }
        missing = [row for row in missing if private[row] is None]
        stale = (yield partial(self._from_companions, missing)) if missing else {}
        yield from self._check_visibility()
        for row, item in private.items():
            known[row] = known[row] or item
        yield from self._from_texts([row for row in missing if known[row] is None], stale)
        return [item.profile if item else None for item in known]

    def texts(self, rows: Sequence[int]) -> Plan[list[Text]]:
        """Return some hits' texts. Raises Declined if they are not those of the profiles."""
        yield from self._read([row for row in rows if row not in self._texts])
        for row in rows:
            known, read = self._known[row], self._texts[row]
            if known and known.text_hash != hash_of(read.text):
                raise self._hidden_fields() if read.is_of_hit else Moved
        return [self._texts[row].text for row in rows]

    def _private_key(self, row: int) -> Hashable:
        """Return the cache key that only this caller's searches use for a hit."""
        return self._keys[row], self._target.caller

    def _private_write(self, row: int) -> tuple[int, ...]:
        """Identify a hit's write, as the caller may read it just now."""
        return self._hits[row].seq_no, self._hits[row].primary_term, self._period

    def _from_companions(self, rows: list[int]) -> dict[int, tuple[Entry, Known]]:
        """Take the entries that are of the hits' own writes, and return the others."""
        entries = dict(self._entries(rows))
        if not self._is_recent and any(
            entry.recipe != self._indexes[row].recipe for row, entry in entries.items()
        ):
            raise Outdated  # there may have been a refit
        entries = {
            r: entry for r, entry in entries.items() if entry.recipe == self._indexes[r].recipe
        }
        encoded = [entry.profile for entry in entries.values()]
        decoded, is_sound = profile_codec.decode(encoded, self._model)
        current, stale = [], {}
        for (row, entry), profile, sound in zip(
            entries.items(), split(decoded, self._model), is_sound.tolist(), strict=True
        ):
            hit = self._hits[row]
            write, mask = (entry.seq_no, entry.primary_term), entry.field_mask
            known = Known(write, profile if mask else None, mask, entry.text_hash)
            if sound and self._indexes[row].is_of_write(entry, hit.seq_no, hit.primary_term):
                self._known[row] = known
                current.append((self._keys[row], known))
            elif sound:
                stale[row] = entry, known
        self._cache.put(current)
        return stale

    def _entries(self, rows: list[int]) -> Iterator[tuple[int, Entry]]:
        """Yield the row and entry of each of these hits that has one."""
        for name in {self._indexes[row].companion for row in rows} - {""}:
            own = [row for row in rows if self._indexes[row].companion == name]
            wanted = [(self._indexes[r], self._hits[r].id, self._hits[r].routing) for r in own]
            try:
                entries = Companion(self._cluster.once(), name).read(wanted)
            except EngineError as error:  # the texts give the same profiles, only more slowly
                _warn(f"Cannot read the companion {name!r}: {error}")
            else:
                yield from ((row, entry) for row, entry in zip(own, entries, strict=True) if entry)

    def _check_visibility(self) -> Plan[None]:
        """Check that the caller may read each field that is in the stored profiles.

        Reading one document shows that for all of its fields, for as long as the target is kept.
        """
        seen = dict(self._target.seen_fields)
        witnesses = []
        for row, (hit, known) in enumerate(zip(self._hits, self._known, strict=True)):
            if known and known.field_mask & ~seen.get(hit.index, 0):
                seen[hit.index] = seen.get(hit.index, 0) | known.field_mask
                witnesses.append(row)
        if witnesses:
            yield from self.texts(witnesses)
            self._target.seen_fields = seen

    def _from_texts(self, rows: list[int], stale: dict[int, tuple[Entry, Known]]) -> Plan[None]:
        """Read the hits' texts, and profile those that their `stale` entries don't fit.

        What this makes of the caller's view is cached for that caller alone.
        """
        due: list[int] = []
        characters = size = start = 0
        count = FIRST_READ
        while part := rows[start : start + count]:
            sizes = yield from self._read(part)
            due += (new := [row for row in part if not self._settle(row, stale.get(row))])
            characters += sum(self._texts[row].text.size for row in new)
            size, start, count = size + sum(sizes), start + count, next_read_size(sizes)
            if characters > MAX_PROFILED_CHARACTERS or size > MAX_READ_BYTES:
                raise Declined("too-much-text")
        if due:
            yield partial(self._profile, due)
        self._cache.put(
            (self._private_key(row), known)
            for row in rows
            if self._texts[row].is_of_hit and (known := self._known[row])
        )

    def _settle(self, row: int, stale: tuple[Entry, Known] | None) -> bool:
        """Settle a hit that needs no new profile: it has no text, or the text of its entry."""
        hit, read = self._hits[row], self._texts[row]
        if stale:
            entry, known = stale
            if entry.text_hash == hash_of(read.text):
                self._known[row] = known._replace(write=self._private_write(row))
                return True
            is_same_write = (entry.seq_no, entry.primary_term) == (hit.seq_no, hit.primary_term)
            if is_same_write and read.is_of_hit and not self._target.knows_uuid_of(hit.index):
                raise self._hidden_fields()
        if not read.field_mask:
            self._known[row] = Known(self._private_write(row), None, 0, hash_of(read.text))
        return not read.field_mask

    def _profile(self, rows: list[int]) -> None:
        texts = [self._texts[row] for row in rows]
        profiles = profile_texts([read.text for read in texts], self._model, encodes=False)
        for row, read, profile in zip(rows, texts, split(profiles, self._model), strict=True):
            write = self._private_write(row)
            self._known[row] = Known(write, profile, read.field_mask, hash_of(read.text))

    def _read(self, rows: list[int]) -> Plan[list[int]]:
        """Read the hits' texts as the caller. Returns the documents' sizes in bytes."""
        documents = yield from self._fetcher.documents([self._hits[row] for row in rows])
        if self._target.leading.fields.masked_in([document.source for document in documents]):
            raise Declined("hidden-fields")
        for row, document in zip(rows, documents, strict=True):
            hit = self._hits[row]
            source = {} if hit.index in self._target.unreadable else document.source
            is_of_hit = (document.seq_no, document.primary_term) == (hit.seq_no, hit.primary_term)
            self._texts[row] = _Text(*self._indexes[row].fields.text_and_mask(source), is_of_hit)
        return [sum(map(len, document.source.values())) for document in documents]

    def _hidden_fields(self) -> Exception:
        """Return the error for a caller who sees other text than a profile has."""
        if not self._is_recent:  # the index may have been made again
            return Outdated()
        self._target.hides_fields = True
        return Declined("hidden-fields")


@ttl_cache(ttl=60)
def _warn(message: str) -> None:
    """Log a warning, but the same one at most once a minute."""
    log.warning(message)
