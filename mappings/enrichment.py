"""A document's text → the object that we add to it."""

from collections.abc import Sequence
from contextlib import nullcontext
from threading import Lock
from typing import Any

import msgspec

from senserank.mappings import profile_format
from senserank.mappings.fields import MODEL_FIELD, OUR_OBJECT, PROFILE_FIELD, Source
from senserank.mappings.store import StoredModel
from senserank.semantics.profiles import Text, profile_texts

IS_ENRICHED = {"exists": {"field": PROFILE_FIELD}}
COPY_MARK = "copied"  # a feature beside the model's id: 1 + the version at which we wrote a copy

_MOST_ON_THE_WAY = 50_000  # characters of each part
_LARGE = 4_000_000  # characters
_one_large_batch = Lock()  # so that memory doesn't grow with the number of threads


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


def enriched(
    sources: Sequence[Source], texts: Sequence[Text], stored: StoredModel
) -> list[dict[str, Any]]:
    """Each document with our object, and with its own values as they were written."""
    if not sources:
        return []
    with _one_large_batch if sum(text.size for text in texts) > _LARGE else nullcontext():
        ours = enrich(texts, stored)
    return [{**source, OUR_OBJECT: own} for source, own in zip(sources, ours, strict=True)]


def fresh_profiles(
    profiles: Sequence[str], texts: Sequence[Text], stored: StoredModel
) -> list[str]:
    """Each profile if it is of its text and by this model, and otherwise a new one."""
    fresh = list(profiles)
    due = [row for row, text in enumerate(texts) if not _fits(profiles[row], text, stored.id)]
    if due:
        # A search can't wait for a hundred whole books.
        starts = [Text(*(part[:_MOST_ON_THE_WAY] for part in texts[row])) for row in due]
        made = profile_texts(starts, stored.model)
        encoded = profile_format.encode(made, [texts[row] for row in due], stored.id)
        for row, profile in zip(due, encoded, strict=True):
            fresh[row] = profile
    return fresh


def lacks_model(model_id: str) -> dict[str, Any]:
    return {"bool": {"must_not": {"rank_feature": {"field": f"{MODEL_FIELD}.{model_id}"}}}}


def has_other_model(model_id: str) -> dict[str, Any]:
    return {"bool": {"filter": [IS_ENRICHED, lacks_model(model_id)]}}


class _Ours(msgspec.Struct):
    profile: str = ""
    model: dict[str, int] = {}


def ours_in(source: Source) -> _Ours:
    try:
        return msgspec.json.decode(source.get(OUR_OBJECT, b"{}"), type=_Ours)
    except msgspec.ValidationError:
        return _Ours()


def theirs_in(source: Source) -> dict[str, msgspec.Raw]:
    return {name: value for name, value in source.items() if name != OUR_OBJECT}


def have_same_fields(first: Source, second: Source) -> bool:
    """Our object aside; to the digit, and in the same order."""
    return msgspec.json.encode(theirs_in(first)) == msgspec.json.encode(theirs_in(second))


def is_current(source: Source, text: Text, model_id: str) -> bool:
    """Whether the document has a profile of this text, by this model."""
    return _fits(ours_in(source).profile, text, model_id)


def _fits(profile: str, text: Text, model_id: str) -> bool:
    is_by_model = profile.startswith(profile_format.stamp(model_id))
    return is_by_model and profile_format.describes(profile, text)
