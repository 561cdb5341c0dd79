"""Which language an index is read in, and the analyzer of one that we create."""

import pytest
from corpora import EVERYDAY
from helpers import write_lines
from languages import SAMPLES

import senserank
from senserank.mappings.analyzers import baseline_index, documents_index
from senserank.mappings.fields import Fields
from senserank.semantics.analysis.languages import LANGUAGES

CODES = [{"_id": "1", "text": "x9 z7"}]  # they show no language


def documents_in(name):
    word, form, sentence = SAMPLES[name]
    rest = sentence.replace(form, "")
    return word, [{"_id": "other", "text": rest}, {"_id": "wanted", "text": sentence}]


def mapped(name, **analysis):
    properties = {"text": {"type": "text", "analyzer": name}}
    return {"settings": {"analysis": analysis}, "mappings": {"properties": properties}}


def custom(*filters, **defined):
    analyzer = {"own": {"tokenizer": "standard", "filter": filters}}
    return mapped("own", analyzer=analyzer, filter=defined)


@pytest.mark.parametrize("name", SAMPLES)
def test_with_no_option_one_form_of_a_word_finds_another(live, name):
    word, documents = documents_in(name)
    senserank.index(documents, live.name, url=live.url)
    assert (live.status().language, live.found(word)[:1]) == (name, ["wanted"])
    live.call("DELETE", "")


def test_the_engine_takes_every_analyzer_that_we_would_create(live):
    for language in {language.analyzer: language for language in LANGUAGES.values()}.values():
        fields = Fields(("text",), ())
        body = documents_index(fields, language, has_markup=True)
        live.call("PUT", "", body)
        answer = live.call("POST", "_analyze", {"field": "text", "text": "<td>X&#57;</td>"})
        assert [item["token"] for item in answer["tokens"]] == ["x9"], language.name
        live.call("DELETE", "")
        analyzer = baseline_index(language)["mappings"]["properties"]["text"]["analyzer"]
        assert live.call("POST", "/_analyze", {"analyzer": analyzer, "text": "x9"})["tokens"]


@pytest.mark.parametrize(
    ("definition", "language"),
    [
        (mapped("french"), "french"),
        (mapped("standard"), "english"),
        (mapped("brazilian"), "portuguese"),
        (mapped("default", analyzer={"default": {"type": "russian"}}), "russian"),
        (mapped("own", analyzer={"own": {"type": "snowball", "language": "Dutch"}}), "dutch"),
        (custom("lowercase", "s", s={"type": "stemmer", "language": "light_german"}), "german"),
        (custom("french", french={"type": "stemmer", "name": "spanish"}), "spanish"),
        (mapped("own", analyzer={"own": {"tokenizer": "thai"}}), "thai"),
    ],
)
def test_the_language_is_that_of_the_analyzer(live, definition, language):
    live.create(CODES, **definition).enrich()
    assert live.status().language == language


def test_an_index_that_does_not_stem_is_searched_by_the_forms_that_it_has(live):
    live.create(documents_in("german")[1]).enrich()
    assert live.found("Jacke")[0] == "wanted"


def test_a_chosen_language_outlasts_a_refit_until_it_is_taken_back(live):
    live.create(documents_in("german")[1]).enrich(language="nl")
    assert live.enrich(refit=True).fitted
    assert (live.status().language, live.enrich(language="dutch").fitted) == ("dutch", False)
    with pytest.raises(senserank.InputError, match="is read as dutch"):
        senserank.index(CODES, live.name, url=live.url, language="german")
    assert (live.enrich(language="auto").fitted, live.status().language) == (True, "german")


def test_the_command_line_takes_and_shows_a_language(run_on_cluster, tmp_path, live):
    path = write_lines(tmp_path / "a.jsonl", EVERYDAY)
    refused = run_on_cluster("index", path, "--index", live.name, "--language", "klingon")
    assert "there is no language 'klingon'; choose from arabic" in refused.error
    assert live.raw("GET", "")[0] == 404
    run_on_cluster("index", path, "--index", live.name, "--language", "fr")
    assert "language:      french" in run_on_cluster("status", "--index", live.name).out
