"""Reading documents and queries as editors, spreadsheets and other programs write them."""

import json

import pytest
from helpers import run_process, stored_ids, write_lines
from saved_documents import DOCUMENTS, OBJECTS, ONE, table

import senserank


def test_standard_input_may_be_any_table(cluster_url, client, index_name):
    outcome = run_process("index", "-", "--index", index_name, "--url", cluster_url, input=table())
    assert (outcome.status, stored_ids(client, index_name)) == (0, set(DOCUMENTS))


def test_a_document_of_5_mb_is_indexed_whole(live, saved):
    text = "The river carries water to the valley. " * 130_000 + "An automobile at last."
    path = saved("a.csv", table([["_id", "text"], ["big", text], ["small", "bread"]]))
    assert senserank.index(path, live.name, url=live.url).written == 2
    assert (live.found("car"), live.call("GET", "_source/big")["text"] == text) == (["big"], True)


def test_text_in_other_languages_is_found_by_its_words(live):
    texts = {
        "Straße": "Die Straße ist naß",
        "КНИГА": "Это новая книга",
        "كتاب": "هذا كتاب جديد",
        "किताब": "यह नई किताब है",
        "학교": "새 학교 건물",
        "ภาษาไทย": "ฉันเรียน ภาษาไทย ทุกวัน",
        "カメラ": "新しいカメラを買いました",
        "医生": "这位医生很好",
    }
    documents = [{"_id": word, "text": text} for word, text in texts.items()]
    senserank.index(documents, live.name, url=live.url)
    assert [live.found(word)[0] for word in texts] == list(texts)


def test_rejected_documents_go_to_a_new_file_by_default(live, run_on_cluster, saved, tmp_path):
    path = saved("a.jsonl", ONE.encode() + b'\n{broken\n{"text": "caf\xe9"}')
    outcome = run_on_cluster("index", path, "--index", live.name)
    (rejects,) = tmp_path.glob("senserank-rejected-*")
    lines = [json.loads(line) for line in rejects.read_text().splitlines()]
    assert (outcome.status, rejects.name in outcome.out) == (1, True)
    assert [line["text"] for line in lines] == ["{broken", '{"text": "caf\udce9"}']
    assert (
        "is an input"
        in run_on_cluster("index", path, "--index", live.name, "--rejects", path).error
    )


def test_an_id_field_that_no_document_has_is_refused(live, tmp_path):
    with pytest.raises(senserank.InputError, match=r"no document has an id in 'skuu'.*sku"):
        path = write_lines(tmp_path / "a.jsonl", [{"sku": 1, "text": "a"}])
        senserank.index(path, live.name, id_field="skuu", url=live.url)


def test_the_wrong_file_replaces_nothing_in_an_index(live, saved):
    senserank.index(OBJECTS, live.name, url=live.url)
    with pytest.raises(senserank.InputError, match="no document has a field"):
        senserank.index(
            saved("a.jsonl", '{"_id": "007", "name": "other"}'), live.name, url=live.url
        )
