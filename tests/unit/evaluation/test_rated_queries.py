"""One table of queries and grades, as people save it; and how far two lists differ."""

import random

import pytest

from senserank import InputError
from senserank.evaluation.changes import change
from senserank.evaluation.rated_queries import read_rated_queries

RATED = {'27" screen, flat': {"a1": 3, "007": 0}, "-ish café": {"b": 1}}
ROWS = '"27"" screen, flat",a1,3\n"27"" screen, flat",007,0\n-ish café,b,1\n'


def read(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "table.csv").write_bytes(text.encode(encoding))
    return read_rated_queries(path)


@pytest.mark.parametrize(
    "text",
    [
        f"query,docid,rating\n{ROWS}",
        ROWS,
        f"\ufeffQuery Text,Doc ID,Grade\n{ROWS},,\n\n".replace("\n", "\r\n"),
        f"My case\n\nquery_text,doc_id,rating\n{ROWS}query_text,doc_id,rating\n{ROWS}",
        f"query,docid,rating\n{ROWS}-ish café,unrated,\n".replace("\n-", "\n'-"),
        'RATING;ID;QUERY\n3,0;a1;27" screen, flat\n0;007;27" screen, flat\n1.0;b; -ish café\n',
        'query,docid,Ann,Bo\n"27"" screen, flat",a1,2,3\n"27"" screen, flat",007,,0\n'
        "-ish café,b,0.6,\n",
        "Case ID,Query Text,Doc ID,Title,Score,Rating\n"
        '9,"27"" screen, flat",a1,"two\nlines",0.7,3\n9,"27"" screen, flat",007,,0.1,0\n'
        "9,-ish café,b,x,0.2,1\n",
    ],
)
def test_every_way_to_save_the_table_gives_the_same_judgments(tmp_path, text):
    assert read(tmp_path, text) == RATED


@pytest.mark.parametrize(
    "text",
    [
        "iphone case 12\n\nsofa, red\n",
        "query\niphone case 12\nsofa, red\n",
        'Search term,Count\niphone case 12,40\n"sofa, red",3\n',
        'query,docid,rating\niphone case 12,,\n"sofa, red",b,\n',
    ],
)
def test_queries_without_grades_are_read_as_that(tmp_path, text):
    assert read(tmp_path, text) == {"iphone case 12": {}, "sofa, red": {}}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("sofa,a,good", "line 3: expected a query"),
        ('"sofa,a,1', "unexpected end of data"),
        (",a,1", "line 3: expected a query"),
        ("sofa,,1", "line 3: expected a query"),
        ("sofa,z,2", "line 3: an earlier line gives document 'z' another grade"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, f"query,docid,rating\nsofa,z,1\n{row}\n")


def test_a_list_of_queries_loses_none(tmp_path):
    queries = ["screws, wood, 4", '"open quote', "sofa, red", "keywords, list", '"a phrase"']
    assert [*read(tmp_path, "\n".join(queries))] == queries
    assert [*read(tmp_path, "Top searches\nterm,count\nbike,5\n")] == ["bike"]


def test_a_change_counts_most_at_the_top():
    assert change("abc", "bac") == pytest.approx((1 + 0 + 0) / 3)
    assert change("abc", "acb") == pytest.approx((0 + 1 / 2 + 0) / 3)
    assert (change("", ""), change("", "ab"), change("ab", "cd")) == (0, 1, 1)
    rng = random.Random(0)
    for _ in range(100):
        first, second = (rng.sample(range(12), rng.randrange(11)) for _ in range(2))
        assert 0 == change(first, first) <= change(first, second) == change(second, first) <= 1
