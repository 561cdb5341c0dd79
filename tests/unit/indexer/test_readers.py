"""Reading documents and queries as editors, spreadsheets and other programs write them."""

import csv
import gzip
import json
import random

import msgspec
import pytest
from saved_documents import DOCUMENTS, OBJECTS, ONE, ROWS, TWO, table

import senserank
from senserank.indexer.readers import json_files, records
from senserank.indexer.readers.corpus import open_corpus
from senserank.indexer.readers.query_file import read_query_file
from senserank.indexer.readers.records import Problem, ReadOptions
from senserank.mappings.fields import Fields

EXPECTED = {"1": "café", "2": "a\u2028b\x85c"}  # neither character ends a line


def read(path, fields=("title", "text"), left_out=False, **wanted):
    """The sources by id, and the problems or else the notes on what was left out."""
    with open_corpus(path) as corpus:
        items = list(corpus.read(ReadOptions(fields, **wanted)))
    good = [item for item in items if not isinstance(item, Problem)]
    sources = {item.id: json.loads(msgspec.json.encode(item.source)) for item in good}
    return sources, [
        str(item) for item in items if isinstance(item, Problem) and item.is_left_out == left_out
    ]


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(f"{ONE}\r\n{TWO}\r\n", id="crlf"),
        pytest.param(f"{ONE}\r{TWO}\r", id="cr"),
        pytest.param(f"{ONE}\n{TWO}", id="no last line break"),
        pytest.param(f"\ufeff{ONE}\n\ufeff{TWO}\n", id="joined files with byte order marks"),
        pytest.param(f"\n  {ONE}\t\n \n{TWO}\n\n", id="blank lines and padding"),
        pytest.param('{"Text": "caf\\u00e9", "_ID": 1}\n' + TWO, id="other spellings"),
    ],
)
def test_documents_and_queries_read_the_same(saved, content):
    path = saved("input.jsonl", content)
    assert {key: source.popitem()[1] for key, source in read(path)[0].items()} == EXPECTED
    assert read_query_file(path) == (EXPECTED, [])


HITS = [{"_index": "a", "_id": k, "_score": 1, "_source": v} for k, v in DOCUMENTS.items()]
FORMS = {
    "lines.txt": "\n".join(map(json.dumps, OBJECTS)),
    "lines.json": "\n".join(map(json.dumps, OBJECTS)),
    "array.json": json.dumps(OBJECTS),
    "array-with-no-suffix": json.dumps(OBJECTS, indent=1),
    "indented.JSON": "\ufeff" + json.dumps(OBJECTS, indent=2).replace("\n", "\r\n"),
    "from-jq.jsonl": "\n".join(json.dumps(item, indent=2) for item in OBJECTS),
    "wrapped.json": json.dumps({"count": 2, "items": OBJECTS}, indent=2),
    "wrapped-with-a-title.json": json.dumps({"title": "Export", "items": OBJECTS}),
    "wrapped-on-a-line.json": json.dumps({"count": 2, "items": OBJECTS}),
    "powershell.json": json.dumps(OBJECTS, ensure_ascii=False).encode("utf-16"),
    "bulk.ndjson": "".join(
        f"{json.dumps({action: {'_index': 'a', '_id': key}})}\n{json.dumps(source)}\n"
        for action, (key, source) in zip(("index", "create"), DOCUMENTS.items(), strict=True)
    ),
    "elasticdump.json": "\n".join(map(json.dumps, HITS)),
    "hits.json": json.dumps(HITS, indent=1),
    "totals.csv": table([*ROWS, ["Total:", "", "2 rows"]]),
    "subtotals.csv": table(
        [*ROWS[:2], ["SUB-TOTAL", "1"], ROWS[2], *[["Grand total", "$1,200.50"]] * 3]
    ),
    "clean.csv": table(),
    "no-suffix": table(),
    "excel.CSV": "\ufeff" + table(delimiter=";").replace("then,\n", "then,\r\n"),
    "sep.csv": "sep=|\n" + table(delimiter="|"),
    "quoted.csv": table(quoting=csv.QUOTE_ALL),
    "capitals.csv": table([[" _ID", "Title ", "TEXT"], *ROWS[1:]]),
    "titled.csv": table([["Text", "", ""], ["Made 2 May, by us"], [], *ROWS, ["", "", ""], []]),
    "margins.csv": table([["", *row, "", ""] for row in ROWS]),
    "padded.csv": '_id, title, text\n007, Café, "He said ""no""; then,\nyes"\n1e3, , b\n',
    "joined.csv": table(ROWS[:2]) + "\ufeff" + table([ROWS[0], ROWS[2]]),
    "zeros-kept.csv": table([ROWS[0], ['="007"', *ROWS[1][1:]], ROWS[2]]),
    "excel.tsv": table(delimiter="\t"),
    "unicode-text.txt": table(delimiter="\t").encode("utf-16"),
}


@pytest.mark.parametrize("is_packed", [False, True], ids=["plain", "gzip"])
@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_documents(saved, name, is_packed):
    path = saved(name, FORMS[name])
    path = saved(f"{name}.gz", gzip.compress(path.read_bytes())) if is_packed else path
    assert read(path) == (DOCUMENTS, [])


@pytest.mark.parametrize("seed", range(8))
def test_random_tables_and_arrays_come_back_whole(saved, monkeypatch, seed):
    monkeypatch.setattr(json_files, "_BLOCK", 7)
    rng = random.Random(seed)
    cells = ["x" + "".join(rng.choices('a,;\t|"\n\\{}[] é', k=9)) for _ in range(40)]
    rows = [[f"0{n}", *cells[2 * n : 2 * n + 2]] for n in range(20)]
    expected = {key: {"title": title, "text": text} for key, title, text in rows}
    assert read(saved("a.csv", table([ROWS[0], *rows], delimiter=",;\t|"[seed % 4]))) == (
        expected,
        [],
    )
    array = [{"_id": key, **source} for key, source in expected.items()]
    assert read(saved("a.json", json.dumps(array, indent=seed or None))) == (expected, [])


@pytest.mark.parametrize("number", ["1.10", "1e3", "-0", "0.00000010"])
def test_numbers_in_an_array_keep_their_digits(saved, number):
    with open_corpus(saved("a.json", f'[\n{{"text": "a", "price": {number}}}]')) as corpus:
        assert [bytes(item.source["price"]) for item in corpus.read(ReadOptions(["text"]))] == [
            number.encode()
        ]


def test_a_tsv_file_may_have_quotation_marks_as_text(saved):
    path = saved("a.tsv", '_id\ttext\n1\t"Hello" she said\n2\t"unclosed\n3\t5" disk\n')
    texts = [source["text"] for source in read(path)[0].values()]
    assert texts == ['"Hello" she said', '"unclosed', '5" disk']


def test_one_column_may_hold_commas(saved):
    assert [*read(saved("a.csv", "text\nred, green\n"))[0].values()] == [{"text": "red, green"}]


def test_another_encoding_is_named_as_the_cause_and_can_be_given(saved):
    path = saved("a.csv", table().encode("cp1252"))
    (problem,) = read(path)[1]
    assert "line 2: not UTF-8" in problem
    assert read(path, encoding="cp1252") == (DOCUMENTS, [])


def test_a_bad_row_costs_only_itself(saved):
    sources, problems = read(saved("a.csv", '_id,text\n1,a,b\n2,"a"b\n3,fine\n'))
    assert sources == {"3": {"text": "fine"}}
    assert ["line 2: 3 cells" in problems[0], "line 3: a stray" in problems[1]] == [True, True]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.csv", '_id,text\n1,"open\n2,b\n3,"c"\n', "line 2: a quotation mark is not closed"),
        ("a.csv", "_id,text,Text\n1,a,b\n", "two columns are named 'text'"),
        ("a.csv", "Report\nsku;body\n1;a\n", r"--fields \(found: sku, body\)"),
        ("a.json", '[\n{"text": "a"},\n{"text": oops}]', "line 3: not JSON"),
        ("a.json", '[{"text": "a"}, {"text": "b"}', "not JSON"),
        ("a.json", '[{"text": ' + "[" * 99_999, "nested too deeply"),
        ("a.jsonl.gz", gzip.compress(ONE.encode() * 99)[:-9], "cut short"),
        ("a.xlsx", b"PK\3\4\0\0", "not a text file"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_trusted_is_refused(saved, name, content, reason):
    with pytest.raises(senserank.InputError, match=reason):
        read(saved(name, content))


def test_a_folder_gives_a_document_for_each_page(saved, tmp_path, caplog):
    page = "<title>A &amp; B</title><style>p{}</style><p>auto<b>mo</b>bile<br>x<script>y</script>"
    markdown = "---\nauthor: me\n---\n# Rivers #\n\n```\n# code\n```\n"
    saved("site/a/page.HTML", page)
    saved("site/word.htm", '<meta charset="windows-1252"><h1>Café</h1>'.encode("cp1252"))
    saved("site/guide.md", markdown.replace("\n", "\r\n"))
    saved("site/notes.txt.gz", gzip.compress("plain é".encode("utf-16")))
    for name in (".git/x.txt", "logo.png", "._notes.txt"):
        saved(f"site/{name}", b"\0")
    assert read(tmp_path / "site")[0] == {
        "site/a/page.HTML": {"title": "A & B", "text": "automobile\n\nx"},
        "site/word.htm": {"title": "Café", "text": "Café"},
        "site/guide.md": {"title": "Rivers", "text": markdown[19:], "front_matter": "author: me\n"},
        "site/notes.txt": {"title": "notes", "text": "plain é"},
    }
    assert "Skipped 1 other" in caplog.text
    assert [*read(tmp_path / "site/guide.md")[0]] == ["site/guide.md"]


@pytest.mark.parametrize(
    ("value", "text"),
    [("1.10", "1.10"), ("1984", "1984"), ("null", ""), ('["a", null, ["b"]]', "a\n\nb")],
)
def test_text_that_is_no_string(value, text):
    assert Fields(("text",), ()).text_of({"text": msgspec.Raw(value)}).body == text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", f'{{"text": "{"x" * 200}"}}\n{ONE}'),
        ("a.json", f'[{{"text": "{"x" * 60}"}},\n{ONE}]'),
        ("a.csv", f"_id,text\n0,{'x' * 60}\n1,café"),
    ],
)
def test_a_record_that_is_too_long_costs_only_itself(saved, monkeypatch, name, content):
    monkeypatch.setattr(records, "MAX_CHARACTERS", 40)
    sources, (problem,) = read(saved(name, content))
    assert (sources, "longer than the limit" in problem) == ({"1": {"text": "café"}}, True)


def test_a_value_that_looks_like_a_columns_name_is_no_header(saved):
    rows = "0,A,video,a\n1,B,text,b\n2,C,video,c\n"
    assert len(read(saved("a.csv", f",title,type,body\n{rows}"))[0]) == 3
    with pytest.raises(senserank.InputError, match="found: n, name, type, body"):
        read(saved("a.csv", f"n,name,type,body\n{rows}"))


def test_quotation_marks_that_happen_to_pair_up_join_no_rows(saved):
    assert len(read(saved("a.tsv", '_id\ttext\n1\t"open\n2\tb\n3\tscreen 15"\n'))[0]) == 3


@pytest.mark.parametrize("text", ["Notes\n\ntitle\tauthor\nA\tB\n", '{"a": 1} is JSON.\nReally.\n'])
def test_prose_that_looks_like_data_is_a_page(saved, text):
    assert [source["text"] for source in read(saved("a.txt", text))[0].values()] == [text]


def test_a_first_line_that_is_cut_off_costs_only_itself(saved):
    sources, problems = read(saved("a.jsonl", f'{{"_id": "0",\n{ONE}\n{TWO}\n'))
    assert (len(sources), len(problems)) == (2, 1)


def test_one_document_with_a_list_of_objects_stays_one(saved):
    assert (
        len(read(saved("a.json", json.dumps({"text": "a", "replies": [{"text": "b"}] * 2})))[0])
        == 1
    )


ARTICLE = {"title": "Post", "text": "the article", "comments": [{"_id": "c1", "text": "nice"}]}
UNTITLED = {"title": "Post", "comments": [{"_id": "c1", "text": "nice"}]}


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.jsonl", ARTICLE), ("a.json", ARTICLE), ("a.jsonl", UNTITLED), ("a.json", [UNTITLED])],
)
def test_a_lone_document_is_not_taken_for_the_wrapper_of_its_list(saved, name, content):
    expected = content if isinstance(content, list) else [content]
    assert [*read(saved(name, json.dumps(content)))[0].values()] == expected


def test_an_object_that_may_be_either_is_refused(saved):
    with pytest.raises(senserank.InputError, match="text both in title and in the list 'comments'"):
        read(saved("a.json", json.dumps(UNTITLED)))


def test_whatever_is_left_out_is_reported(saved):
    rows = [["Stock", "", ""], [], ["_id", "title", "price"], ["1", "Oil", "5"]]
    rows += [rows[2], ["Total", "", "5"], ["2", "Total", "5"]]
    sources, notes = read(saved("a.csv", table(rows)), left_out=True)
    assert [*sources] == ["1", "2"]
    assert [note.partition("a.csv, ")[2] for note in notes] == [
        "line 1: left out a line above the header",
        "line 5: left out a repeated header",
        "line 6: left out a row of totals (Total)",
    ]
    (note,) = read(saved("a.json", FORMS["wrapped-with-a-title.json"]), left_out=True)[1]
    assert note.endswith("left out what is around the list 'items': title")


def test_a_thing_called_total_is_a_document(saved):
    rows = "title,text,price\nTotal,,5\nA,a,1\nB,b,2\nTotal,Engine oil,5\nTotal Recall,,9\nSum,,\n"
    assert len(read(saved("a.csv", rows))[0]) == 6


def test_a_bulk_line_that_cannot_be_carried_out_costs_only_itself(saved):
    lines = [
        *('{"delete": {"_id": "1"}}', '{"update": {"_id": "2"}}', '{"doc": {"text": "b"}}'),
        *('{"index": {"_id": "3"}}', "{broken", '{"index": {"_id": broken', '{"text": "whose?"}'),
        *('{"index": {"_id": 5}}', '{"text": "e"}', '{"index": {}}'),
    ]
    sources, problems = read(saved("a.ndjson", "\n".join(lines)))
    assert sources == {"5": {"text": "e"}}
    assert [int(problem.split("line ")[1].split(":")[0]) for problem in problems] == [
        1,
        3,
        5,
        6,
        7,
        10,
    ]


def test_a_field_named_like_a_bulk_action_is_a_field(saved):
    documents = [{"index": {"text": "a"}}, {"text": "b", "_source": {"name": "web"}}]
    assert [*read(saved("a.jsonl", "\n".join(map(json.dumps, documents))))[0].values()] == documents


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.md", "---\ntitle: 'T'\n---\n\nBody", ("T", "Body", "title: 'T'\n")),
        ("a.md", '+++ \n# note\ntitle = "T"\n+++\nBody', ("T", "Body", '# note\ntitle = "T"\n')),
        ("a.md", "---\n---\n# T", ("T", "# T")),
        ("a.md", "---\nA rule\n---\nBody", ("a", "---\nA rule\n---\nBody")),
        ("a.rst", "T 1\n===\n\nBody", ("T 1", "T 1\n===\n\nBody")),
        ("a.RST", ".. _a:\n\n####\n T\n####\n", ("T", ".. _a:\n\n####\n T\n####\n")),
    ],
)
def test_a_page_has_a_title_and_no_front_matter_in_its_text(saved, name, content, expected):
    assert [tuple(page.values()) for page in read(saved(name, content))[0].values()] == [expected]
