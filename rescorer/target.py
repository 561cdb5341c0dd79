"""What one caller's searches of some indexes have in common, for a few seconds."""

import time
import uuid
from collections.abc import Hashable, Sequence

from senserank.mappings.entries import EnrichedIndex
from senserank.mappings.indexes import IndexState
from senserank.mappings.model_store import Record, StoredModel
from senserank.mappings.records import Records, hidden_fields
from senserank.rescorer.schema import Schema
from senserank.semantics.ranking.index_lexicon import IndexLexicon


class Target:
    """The indexes of a search as one caller sees them, and the model to score their hits by.

    All hits are scored by the leading record's model, each by the fields of its own index.
    """

    def __init__(
        self,
        states: Sequence[IndexState],
        records: Records,
        leading: Record,
        stored: StoredModel,
        lexicon: IndexLexicon,
        caller: Hashable,
    ) -> None:
        self.records, self.leading, self.stored, self.caller = records, leading, stored, caller
        self.lexicon = lexicon  # the leading record's
        self.trusted_until = time.monotonic()  # later searches look again at any sign of change
        # Not the states themselves: there is a target for each caller, and mappings are large.
        self._identities = {state.name: (state.uuid, state.history) for state in states}
        self._indexes: dict[str, EnrichedIndex] = {}
        described = [state for state in states if state.mapping]
        enriched = [record.fields for record in (leading, *records.own.values())]
        self.schema = Schema.of(enriched, described)
        self.unreadable = {
            state.name
            for state in described
            if state.kept_out_of_source(self.index(state.name).fields)
        }
        self.hides_fields = any(
            hidden_fields(records.own[state.name], state)
            for state in described
            if state.name in records.own
        )
        self.seen_fields: dict[str, int] = {}  # by index, a mask of those the caller has read
        self.predecessor = ""  # an enriched index that the name led to
        self.has_plain_ids = False  # they may come from doc values, and no hit has a routing
        self.ids_known_until = 0.0  # when that is to be checked again

    def index(self, name: str) -> EnrichedIndex:
        """Return how one index's entries are found.

        Its companion is "" if it has no entries that this target's model can use.
        """
        if (known := self._indexes.get(name)) is None:
            own = self.records.own.get(name)
            companion = own.companion if own and own.model == self.stored.id else ""
            if self.knows_uuid_of(name):
                identity = self._identities[name]
            else:  # it may have been made again, so a history is made up that no entry has
                identity = (own.uuid if own else "") or name, uuid.uuid4().hex
            fields = (own or self.leading).fields
            known = EnrichedIndex(name, *identity, companion, self.stored.id, fields)
            known = self._indexes.setdefault(name, known)
        return known

    @property
    def size(self) -> int:
        """The number of its indexes."""
        return len(self._identities)

    def has_indexes_of(self, other: "Target") -> bool:
        """Whether both have the very same indexes."""
        return self._identities == other._identities

    def has(self, name: str) -> bool:
        """Whether an index was among them when they were looked up."""
        return name in self._identities

    def knows_uuid_of(self, name: str) -> bool:
        """Whether we or the caller could read an index's settings."""
        return self.has(name) and bool(self._identities[name][0])
