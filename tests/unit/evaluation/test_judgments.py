"""Judgments and collections, as people save them."""

import pytest
from helpers import write_collection

from senserank import InputError
from senserank.evaluation.collection import read_collection
from senserank.evaluation.judgments import read_judgments

CLEAN = "query-id\tcorpus-id\tscore\nq1\t007\t2\nq1\td2\t0\n2\td3\t1\n"
EXPECTED = {"q1": {"007": 2, "d2": 0}, "2": {"d3": 1}}
BODY = CLEAN.split("\n", 1)[1]


def read(tmp_path, content):
    path = tmp_path / "test.tsv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_judgments(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        BODY,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        *(CLEAN.replace("\t", separator) for separator in (",", ";", "|", "   ", ", ", " \t ")),
        BODY.replace("\t", ";"),
        CLEAN.replace("\n", "\t\t\n\n\t\t\n"),
        "Judgments of May 2026\t\t\n\n" + CLEAN,
        "Our judgments\n" + BODY,
        "Query ID\tDOC_ID\tRelevance\n" + BODY,
        CLEAN + CLEAN,
        '"query-id","corpus-id","score"\n"q1","007","2"\n"q1","d2","0"\n"2","d3","1"\n',
        "score,note,docid,qid\n2.0,,007,q1\n-1,spam,d2,q1\n1,,d3,2\n",
        "qid;docid;rel\nq1;007;2,0\nq1;d2;0,0\n2;d3;1,0\n",
        "q1 0 007 2\nq1 0 d2 0\n2 Q0 d3 1\n",
        "q1 0\t007 2\nq1 0\td2 0\n2 0\td3 1\n",
    ],
)
def test_every_way_of_saving_gives_the_same_judgments(tmp_path, content):
    assert read(tmp_path, content) == EXPECTED


def test_an_id_may_hold_the_other_separators(tmp_path):
    assert read(tmp_path, "a, b\tc; d|e\t1\n") == {"a, b": {"c; d|e": 1}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "q3\td1\n", "line 5: expected"),
        (CLEAN + "q3\td1\thigh\n", "line 5: expected"),
        (CLEAN + "q3\td1\t0.5\n", "line 5: expected"),
        ("q1\t1\t0.5\n", "line 1: expected"),
        (CLEAN + "q3\td1\tnan\n", "line 5: expected"),
        (CLEAN + "q3\td1\t4000000000\n", "line 5: expected"),
        (BODY + "q3\t0\t7\t1\n", "line 4: expected"),
        (CLEAN + "q1\t007\t1\n", "line 5: an earlier line"),
        (CLEAN.encode("utf-16-le"), "not UTF-8"),
        ((CLEAN + "q3\tcafé\t1\n").encode("latin-1"), "line 5: not UTF-8"),
        ("q1\td1\nq2\td2\t1\n", "give it the header"),
        ("", "give it the header"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.fixture
def folder(tmp_path):
    queries = {"q1": "car", "unjudged": "bus", "nothing relevant": "pie"}
    judgments = {"q1": {"d": 1}, "nothing relevant": {"d": 0}, "no text": {"d": 1}}
    return write_collection(tmp_path, [{"_id": "d", "text": "car"}], queries, judgments)


def test_only_queries_with_a_text_and_a_relevant_document_count(folder, caplog):
    collection = read_collection(folder, None, ["test"])
    assert (collection.queries, collection.judgments) == ({"q1": "car"}, {"q1": {"d": 1}})
    assert "1 of 2 judged queries, such as 'no text'" in caplog.text


def test_file_names_match_in_any_letter_case(folder):
    (folder / "qrels" / "test.tsv").rename(folder / "qrels" / "Test.CSV")
    for name in ("qrels", "queries.jsonl", "corpus.jsonl"):
        (folder / name).rename(folder / name.upper())
    collection = read_collection(folder, "test", [])
    assert (list(collection.queries), collection.corpus.exists()) == (["q1"], True)


def test_the_split_is_the_named_one_a_usual_one_or_the_only_one(folder):
    assert read_collection(folder, None, ["train"]).split == "test"
    (folder / "qrels" / "train.tsv").write_text("q1\td\t1\n")
    assert read_collection(folder, None, ["train", "test"]).split == "train"
    assert read_collection(folder, "TEST", ["train"]).split == "test"
    with pytest.raises(InputError, match=r"holds test\.tsv, train\.tsv; name one"):
        read_collection(folder, "dev", [])
