"""One document's entry, put back into words for people to read."""

from dataclasses import dataclass

from senserank.engine.cluster import Cluster
from senserank.engine.search import with_ids
from senserank.mappings import profile_codec
from senserank.mappings.companion import Companion
from senserank.mappings.entries import EnrichedIndex
from senserank.mappings.model_store import Store
from senserank.mappings.records import open_index
from senserank.semantics.errors import InputError
from senserank.semantics.feature_names import Sense, sense_at
from senserank.semantics.model import Model
from senserank.semantics.profiles import MAX_KEPT_SENSES, Profiles, key_senses


@dataclass(frozen=True)
class CountedSense:
    """A sense, how often a document uses it, and whether it is among the weightiest."""

    sense: Sense
    count: int
    is_key: bool


@dataclass(frozen=True)
class StoredSenses:
    """What the companion holds for one document."""

    id: str
    index: str
    model: str
    is_current: bool  # False if the text has changed since it was enriched
    senses: list[CountedSense]  # key senses first, then by their counts
    vector: list[int]  # in the model's SVD space, scaled to a largest magnitude of 127


def read_stored_senses(cluster: Cluster, name: str, key: str) -> StoredSenses:
    """Read a document's entry. Of several with that id it takes the newest index's."""
    opened, hits = open_index(cluster, name), with_ids(cluster, name, [key]).get(key, [])
    pairs = ((state, hit) for state in opened.states for hit in hits if hit.index == state.name)
    if (found := next(pairs, None)) is None:
        raise InputError(f"{name!r} has no document with the id {key!r}")
    state, hit = found
    if (record := opened.records.own.get(state.name)) and record.companion:
        index = EnrichedIndex.of(state, record)
        (entry,) = Companion(cluster, index.companion).read([(index, key, hit.routing)])
        if entry and entry.recipe == index.recipe:
            model = Store(cluster, name).load_model(record.model).model
            profile, (is_sound,) = profile_codec.decode([entry.profile], model)
            if is_sound:
                is_current = index.is_of_text(entry, index.fields.text_of(hit.source))
                senses, vector = _counted(profile, model), profile.vectors[0].tolist()
                return StoredSenses(key, state.name, record.model, is_current, senses, vector)
    raise InputError(f"the document {key!r} has no stored profile; run `senserank enrich`")


def _counted(profile: Profiles, model: Model) -> list[CountedSense]:
    """List a profile's senses: key senses first, and then by their counts."""
    table = profile.table.where(model.vocabulary.is_sense(profile.table.features))
    keys = set(key_senses(profile, model, MAX_KEPT_SENSES).features.tolist())
    senses = [
        CountedSense(
            sense_at(feature - model.vocabulary.first_sense, model.wordnet.senses),
            count,
            feature in keys,
        )
        for feature, count in zip(table.features.tolist(), table.counts.tolist(), strict=True)
    ]
    return sorted(senses, key=lambda item: (not item.is_key, -item.count))
