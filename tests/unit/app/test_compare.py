"""`compare` and `similar`."""

import numpy as np
import pytest
from corpora import EVERYDAY, topical_documents
from helpers import write_lines

import senserank
from senserank.api import compare as comparing


def score(first, second):
    return senserank.compare_texts(first, second).score


def test_synonyms_beat_opposites_and_strangers():
    text = "The doctor treated a sick child."
    same, reworded = score(text, text), score(text, "A physician cared for an ill kid.")
    assert same == pytest.approx(1)
    assert same > reworded > 2 * score(text, "Copper prices fell on Tuesday.")
    assert score("a big house", "a large house") > score("a big house", "a little house")
    assert score("zorblatting", "zorblatter") > 0.2 > score("zorblatting", "quuxify")


def test_two_texts_come_with_an_explanation_that_adds_up(run):
    arguments = ("compare", "A red car", "A red automobile")
    (result,) = run(*arguments, "--format", "json").json_lines
    signals, matches = (result["explanation"][key] for key in ("signals", "matches"))
    assert sum(signal["score"] for signal in signals) == pytest.approx(result["score"])
    assert sum(match["score"] for match in matches) == pytest.approx(signals[0]["score"])
    assert result["matrix"][0] == pytest.approx([1, result["score"]], abs=1e-5)
    out = run(*arguments).out
    assert out.startswith(f"{result['score']:.3f}\n")
    assert "car -> automobile" in out


@pytest.mark.parametrize(
    ("measure", "terms"),
    [
        ("blend", ["alignment", "relevance", "words", "meaning", "gist", "surroundings"]),
        ("paper-a", ["textsim", "relevance", "wf", "pwf"]),
        ("tfidf", ["cosine", "relevance"]),
    ],
)
def test_the_legend_has_the_terms_of_the_measure(run, measure, terms):
    out = run("compare", "A red car", "A red automobile", "--measure", measure).out
    _heading, *legend = out.partition("\n\n")[2].splitlines()
    assert [line.split()[0] for line in legend] == terms


def test_a_long_explanation_sums_up_its_smallest_parts(run):
    text = " ".join(f"w{number}" for number in range(50))
    lines = run("compare", text, text).out.splitlines()
    assert lines[22].endswith("30 more")
    assert sum(float(line.split()[0]) for line in lines[2:23]) == pytest.approx(0.6, abs=0.011)


def test_a_word_that_counts_as_word_and_as_sense_is_explained_once():
    (match,) = senserank.compare_texts("doctor", "physician", measure="wordsim").explanation.matches
    assert (match.document_word, match.via) == ("physician", "sense")


def test_two_files_are_compared_by_their_contents(run, tmp_path):
    paths = [
        write_lines(tmp_path / f"{n}.txt", [text]) for n, text in enumerate(["a car", "a bus"])
    ]
    assert run("compare", *paths).out == run("compare", "a car", "a bus").out


def test_all_pairs_of_a_file(run, tmp_path):
    path = write_lines(tmp_path / "docs.jsonl", EVERYDAY)
    arguments = ("compare", path, "--measure", "paper-a-aligned", "--key-share", 0.5)
    (result,) = run(*arguments, "--format", "json").json_lines
    parameters = senserank.Parameters(key_share=0.5)
    expected = senserank.compare(EVERYDAY, measure="paper-a-aligned", parameters=parameters)
    assert result["ids"] == [item["_id"] for item in EVERYDAY]
    assert np.array(result["matrix"]) == pytest.approx(expected.matrix, abs=1e-6)
    pairs = np.triu(senserank.compare(path).matrix, 1)
    first, second = (result["ids"][at] for at in np.unravel_index(pairs.argmax(), pairs.shape))
    assert run("compare", path).out.splitlines()[1] == f"{pairs.max():.3f}  {first}  {second}"


def test_a_background_teaches_paper_b_which_words_are_related():
    def aligned(**options):
        return senserank.compare_texts("flour", "oven", measure="paper-b-aligned", **options).score

    assert aligned() == 0
    assert aligned(background=topical_documents(0, 10), parameters=senserank.Parameters(rank=4)) > 1


def test_training_documents_select_the_features(run, tmp_path):
    training = write_lines(tmp_path / "training.jsonl", topical_documents(0, 3))
    arguments = ("compare", "bake a zorblat", "bake a quuxify", "--measure", "vsm")
    assert run(*arguments, "--training", training).out.startswith("1.000")
    assert (
        "line 1: no 'class'"
        in run(*arguments, "--training", training, "--label-field", "class").error
    )


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([EVERYDAY[0], "{oops"], "line 2: not one JSON object"),
        ([EVERYDAY[0], EVERYDAY[0]], "line 2: an earlier document has the id 'automobile'"),
        ([{"body": "car"}], "--fields (found: body)"),
        ([], "the input is empty"),
        (EVERYDAY, "line 6: the limit is 5 documents"),
    ],
)
def test_a_bad_file_gets_one_line(run, tmp_path, monkeypatch, lines, message):
    monkeypatch.setattr(comparing, "MAX_COMPARED", 5)
    assert message in run("compare", write_lines(tmp_path / "docs.jsonl", lines)).error


def test_bad_texts_get_one_line(run):
    assert "the second text has no words" in run("compare", "car", "of the").error
    assert "cannot read missing.txt" in run("compare", "car", "missing.txt").error
    assert "give only one" in run("compare", "a.jsonl", "b.jsonl").error
    assert "there is no file 'a car'" in run("compare", "a car").error
    assert "in quotes" in run("compare", "a", "red", "car").error
