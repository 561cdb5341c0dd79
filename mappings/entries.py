"""Entries: a document's profile, with all that tells whether it is still current."""

import zlib
from base64 import urlsafe_b64encode
from functools import cached_property
from typing import Self

import msgspec
import pybase64
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest, xxh3_128_digest, xxh32_intdigest

from senserank.engine.documents import Ref
from senserank.mappings import profile_codec
from senserank.mappings.fields import Fields
from senserank.mappings.indexes import IndexState
from senserank.mappings.model_store import Record
from senserank.semantics.profiles import Text

# A model's id covers its analysis, and its texts are always read its way.
# So raise this only if a stored model comes to give other profiles, which `enrich` then rewrites.
RECIPE_VERSION = (1, 2)

_KEY_BYTES = 12
_CHECKSUM_BYTES = 4


class Entry(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One document's profile, and the write and text that it was made from."""

    owner: int  # these three are as in `EnrichedIndex`
    history: int
    recipe: int
    id: str
    routing: str | None
    seq_no: int
    primary_term: int
    text_hash: int
    field_mask: int  # which fields have text; 0 if none has
    profile: bytes

    @property
    def ref(self) -> Ref:
        """Where the document is, and which write of it was profiled."""
        return Ref(self.id, self.routing, self.seq_no, self.primary_term)


class EnrichedIndex(msgspec.Struct, frozen=True, dict=True):
    """One of the user's indexes, and how its entries are made and where they are kept."""

    name: str  # never an alias
    uuid: str
    history_uuid: str
    companion: str
    model: str
    fields: Fields

    @classmethod
    def of(cls, state: IndexState, record: Record) -> Self:
        """Combine what the engine says of an index with its record."""
        return cls(
            state.name, state.uuid, state.history, record.companion, record.model, record.fields
        )

    @cached_property
    def label(self) -> str:
        """The keyword by which all of its entries are found."""
        return f"{self.name}/{self.uuid}"

    @cached_property
    def owner(self) -> int:
        """The hash by which an entry names this index."""
        return xxh32_intdigest(self.uuid.encode())

    @cached_property
    def history(self) -> int:
        """A hash that a restore changes, after which a `_seq_no` may be used again."""
        return xxh32_intdigest(self.history_uuid.encode()) if self.history_uuid else 0

    @cached_property
    def recipe(self) -> int:
        """The hash of all that a profile depends on besides the text."""
        return xxh32_intdigest(msgspec.json.encode([self.model, self.fields, *RECIPE_VERSION]))

    @cached_property
    def basis(self) -> str:
        """The keyword by which the entries that may be current are found."""
        return f"{self.uuid}/{self.history}/{self.recipe}"

    def key_of(self, id: str, routing: str | None) -> str:
        """Return the `_id` of a document's entry."""
        digest = xxh3_128_digest(msgspec.json.encode([self.uuid, id, routing]))
        return urlsafe_b64encode(digest[:_KEY_BYTES]).decode()

    def entry_for(self, ref: Ref, text: Text, field_mask: int, profile: bytes) -> Entry:
        """Build the entry for one write of a document, with its encoded profile."""
        return Entry(
            owner=self.owner,
            history=self.history,
            recipe=self.recipe,
            id=ref.id,
            routing=ref.routing,
            seq_no=ref.seq_no,
            primary_term=ref.primary_term,
            text_hash=hash_of(text),
            field_mask=field_mask,
            profile=profile,
        )

    def is_of_write(self, entry: Entry | None, seq_no: int, primary_term: int) -> bool:
        """Whether an entry is current by its numbers, so that no text need be read."""
        return (
            entry is not None
            and (entry.seq_no, entry.primary_term) == (seq_no, primary_term)
            and (entry.history, entry.recipe) == (self.history, self.recipe)
        )

    def is_of_text(self, entry: Entry | None, text: Text) -> bool:
        """Whether an entry's profile is current although other fields may have changed."""
        return entry is not None and (entry.recipe, entry.text_hash) == (self.recipe, hash_of(text))


def hash_of(text: Text) -> int:
    """Return the hash by which an entry recognises its text."""
    return xxh3_64_intdigest("\0".join(text).encode())


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Entry).decode


def packed(entry: Entry) -> bytes:
    """Encode an entry as a checksum, the format's number, and MessagePack."""
    content = bytes([profile_codec.PROFILE_FORMAT]) + _encode(entry)
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES) + content


def unpacked(doc_value: str) -> Entry | None:
    """Decode the entry in a doc value. Returns None if it is damaged or of another format."""
    try:
        data = pybase64.b64decode(doc_value + "=" * (-len(doc_value) % 4))  # OpenSearch doesn't pad
        checksum, content = int.from_bytes(data[:_CHECKSUM_BYTES]), data[_CHECKSUM_BYTES:]
        if checksum == zlib.crc32(content) and content[0] in profile_codec.PREFIXES:
            entry, prefix = _decode(content[1:]), profile_codec.PREFIXES[content[0]]
            return replace(entry, profile=prefix + entry.profile) if prefix else entry
    except (ValueError, IndexError, msgspec.DecodeError):
        pass
    return None
