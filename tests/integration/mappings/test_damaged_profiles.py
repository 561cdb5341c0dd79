"""A damaged profile counts as missing."""

import base64

import pytest
from corpora import EVERYDAY
from damage import damages
from msgspec.structs import replace

import senserank
from senserank.engine.cluster import Cluster
from senserank.mappings.companion import Companion
from senserank.mappings.entries import EnrichedIndex, packed, unpacked
from senserank.mappings.records import open_index


def test_a_search_and_enrich_treat_a_damaged_entry_as_missing(live, caplog):
    live.create(EVERYDAY).enrich()
    query = "water money patient oven engine car mice"
    expected, cluster = live.ranked(query), Cluster.at(live.url)
    opened = open_index(cluster, live.name)
    index, model = EnrichedIndex.of(opened.states[0], opened.leading), opened.stored.model
    entries = Companion(cluster, index.companion).read([(index, d["_id"], None) for d in EVERYDAY])
    bad = damages(model.space.dimensions).values()
    values = [
        packed(replace(entry, profile=item)) for entry, item in zip(entries, bad, strict=False)
    ]
    flipped = bytearray(packed(entries[len(values)]))
    flipped[-70] ^= 1
    values += [bytes(flipped), b"nonsense", b"\0\0\0\0"]
    for entry, value in zip(entries, values, strict=False):
        source = {"index": index.label, "basis": index.basis, "seq_no": entry.seq_no}
        source["entry"] = base64.b64encode(value).decode()
        live.named(index.companion).call(
            "PUT", f"_doc/{index.key_of(entry.id, None)}?refresh", source
        )
    assert (live.ranked(query), "engine's order" in caplog.text) == (expected, False)
    assert live.counts() == (len(EVERYDAY) - len(values), 0, len(values))
    with pytest.raises(senserank.InputError, match="no stored profile"):
        senserank.stored_senses(entries[0].id, live.name, url=live.url)
    assert (live.enrich().written, live.counts()) == (len(values), (len(EVERYDAY), 0, 0))
    assert unpacked("not base64!") is None
