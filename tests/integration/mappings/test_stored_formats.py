"""The formats of `docs/storage.md`. A change that fails here needs a new format number."""

import pytest

import senserank
from senserank.mappings.companion import companion_name
from senserank.mappings.model_store import STORE_INDEX


def test_a_record_and_a_model_name_their_formats_and_a_later_one_is_refused(live, client):
    report = senserank.index([{"_id": "1", "text": "car"}], live.name, client=client)
    manifest = client.get_source(index=STORE_INDEX, id=f"model:{report.model}")
    assert (manifest["format"], manifest["analysis"], manifest["profile_format"]) == (2, 2, 4)
    place = {"index": STORE_INDEX, "id": f"index:{live.name}"}
    record = client.get_source(**place)
    assert record == {
        "model": report.model,
        "fields": {"names": ["title", "text"], "prominent": ["title"]},
        "weights": {},
        "companion": companion_name(live.name),
        "uuid": live.call("GET", "")[live.name]["settings"]["index"]["uuid"],
        "history": "",
        "mapped": ["title", "text"],
        "is_named": True,
        "format": 2,
    }
    client.index(**place, body={**record, "format": 3})
    try:
        with pytest.raises(senserank.InputError, match=r"format 3.*upgrade senserank"):
            senserank.search("car", live.name, client=client)
    finally:
        client.index(**place, body=record)
