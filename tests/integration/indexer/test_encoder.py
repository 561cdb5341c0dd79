"""The optional encoder, from the command that stores it to each feature that uses it."""

import shutil
import sys

import numpy as np
import pytest
from corpora import EVERYDAY
from shop import hits_of, words

import senserank
from senserank.semantics.errors import InputError


def signals(hit):
    return {signal.name: signal for signal in hit.explanation.signals}


def explained(live, query="red car"):
    return {
        h.id: signals(h) for h in senserank.search(query, live.name, explain=True, url=live.url)
    }


def test_an_encoder_is_stored_with_the_model_until_it_is_taken_away(live, encoder, tmp_path):
    folder = str(shutil.copytree(encoder, tmp_path / "copy"))
    live.create(EVERYDAY).enrich()
    assert "encoder" not in explained(live)["automobile"]
    assert live.enrich(encoder=folder).fitted
    shutil.rmtree(folder)
    assert not live.enrich(encoder=folder).fitted
    live.enrich(refit=True)
    assert (live.status().encoder, live.counts()) == (folder, (len(EVERYDAY), 0, 0))
    assert explained(live)["automobile"]["encoder"].value > 0.2
    live.enrich(encoder="none")
    assert (live.status().encoder, "encoder" in explained(live)["automobile"]) == (None, False)


def test_a_hit_with_no_vector_yet_is_ranked_without_it(live, encoder):
    live.create(EVERYDAY).enrich(encoder=encoder)
    new = {"best": "A red car.", "worst": "Red ink, glue, paper, scissors, tape and string."}
    live.add({"_id": key, "text": text} for key, text in new.items())
    found = live.found("red car")
    assert found[0] == "best"
    assert found.index("automobile") < found.index("worst")


def test_the_proxy_similar_and_reranking_use_it(live, encoder, proxy, everyday_index):
    senserank.index(EVERYDAY, live.name, encoder=encoder, url=live.url)
    first = hits_of(proxy, {"query": words(), "explain": True}, f"/{live.name}/_search")[0]
    assert any(p["description"].startswith("encoder") for p in first["_explanation"]["details"])
    hit = senserank.similar("automobile", live.name, explain=True, url=live.url)[0]
    assert sum(signal.score for signal in signals(hit).values()) == pytest.approx(hit.score)
    assert signals(hit)["encoder"].score > 0
    asking = {"query": "red car", "documents": ["A red automobile"]}
    with_it, without = (
        proxy.call("POST", "/v2/rerank", asking | {"model": name})["results"]
        for name in (live.name, everyday_index)
    )
    assert with_it != without


def test_compare_and_cluster_use_it(run, encoder):
    result = run("compare", "A red automobile", "A crimson car", "--encoder", encoder)
    assert (result.status, "encoder" in result.out) == (0, True)
    matrix = senserank.compare(EVERYDAY, encoder=encoder).matrix
    assert matrix.diagonal() == pytest.approx(1, abs=1e-3)
    assert not np.allclose(matrix, senserank.compare(EVERYDAY).matrix)
    texts = ["puppy", "dog", "hound", "violin", "piano", "guitar"]
    groups = senserank.cluster([{"text": text} for text in texts], 2, encoder=encoder).assignments
    assert list(groups.values()) in ([0, 0, 0, 1, 1, 1], [1, 1, 1, 0, 0, 0])


def test_without_the_extra_a_search_goes_on_and_a_job_says_what_to_install(
    live, encoder, monkeypatch
):
    live.create(EVERYDAY).enrich(encoder=encoder)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "encoder" not in explained(live)["automobile"]
    with pytest.raises(InputError, match=r"senserank\[encoder\]"):
        live.enrich()


def test_a_bad_encoder_is_refused_before_anything_is_written(live, client, encoder, tmp_path):
    broken = shutil.copytree(encoder, tmp_path / "broken")
    (broken / "model.onnx").write_bytes(b"no graph")
    messages = {tmp_path: "needs tokenizer.json", broken: "can't be run", "/a/b/c": "is no folder"}
    for name, message in messages.items():
        with pytest.raises(InputError, match=message):
            senserank.index(EVERYDAY, live.name, encoder=str(name), url=live.url)
    assert not client.indices.exists(index=live.name)
    senserank.index(EVERYDAY, live.name, url=live.url)
    with pytest.raises(InputError, match="enrich --encoder"):
        senserank.index(EVERYDAY, live.name, encoder=encoder, url=live.url)
