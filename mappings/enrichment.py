"""A document's text → the object that we add to it."""

from collections.abc import Sequence
from typing import Any

from senserank.mappings import profile_format
from senserank.mappings.fields import MODEL_FIELD, PROFILE_FIELD
from senserank.mappings.store import StoredModel
from senserank.semantics.profiles import Text, profile_texts

IS_ENRICHED = {"exists": {"field": PROFILE_FIELD}}


def enrich(texts: Sequence[Text], stored: StoredModel) -> list[dict[str, Any]]:
    model = stored.model
    profiles = profile_texts(texts, model)
    senses = profiles.table.where(model.vocabulary.is_sense(profiles.table.features))
    ids = model.wordnet.senses.ids[senses.features - model.vocabulary.first_sense]
    names = list(map(bytes.decode, ids.tolist()))
    counts, bounds = senses.counts.tolist(), senses.offsets.tolist()
    encoded = profile_format.encode(profiles, texts, stored.id)
    return [
        {
            "senses": dict(zip(names[start:end], counts[start:end], strict=True)),
            "title": {str(title): 1} if title else {},
            "model": {stored.id: 1},
            "profile": profile,
        }
        for start, end, title, profile in zip(
            bounds, bounds[1:], profiles.title_keys.tolist(), encoded, strict=False
        )
    ]


def is_stale(model_id: str) -> dict[str, Any]:
    """A query for the documents that another model enriched."""
    is_current = {"rank_feature": {"field": f"{MODEL_FIELD}.{model_id}"}}
    return {"bool": {"filter": IS_ENRICHED, "must_not": is_current}}
