"""`evaluate senses` and `evaluate papers`, on small data of our own."""

import io
import tarfile

import pytest
from corpora import CHINESE, LOAN, RIVER, topical_documents, write_hownet
from helpers import write_lines

from senserank.evaluation.papers import EXPERIMENT_NAMES
from senserank.evaluation.papers.clustering import SETS
from senserank.semantics.wordnet_compiler.semcor import read_semcor

SHORE, LENDER, POSSESS = "bank%1:17:01::", "bank%1:14:00::", "have%2:40:00::"


def sentence(text, **instances):
    def element(word):
        if word not in instances:
            return f"<wf>{word}</wf>"
        key, lemma, pos = instances[word]
        return f'<instance id="{key}" lemma="{lemma}" pos="{pos}">{word}</instance>'

    return f"<text><sentence>{''.join(map(element, text.split()))}</sentence></text>"


@pytest.fixture
def task(tmp_path):
    texts = [
        sentence(RIVER, bank=("a", "bank", "NOUN")),
        sentence(LOAN, bank=("b", "Bank", "noun")),
        sentence(
            "We have a zorblat .", have=("c", "have", "VERB"), zorblat=("d", "zorblat", "NOUN")
        ),
    ]
    return write_lines(tmp_path / "small.data.xml", ["<corpus>", *texts, "</corpus>"])


def test_keys_are_written_with_no_gold(run, task, tmp_path):
    expected = f"a {SHORE}\nb {LENDER}\nc {POSSESS}\n"
    outcome = run("evaluate", "senses", task)
    assert (outcome.out, "WordNet lacks 1 instances" in outcome.err) == (expected, True)
    assert run("evaluate", "senses", task, "--keys-out", tmp_path / "keys").out == ""
    assert (tmp_path / "keys").read_text() == expected


def test_accuracy_worked_example(run, task, tmp_path):
    lines = [f"a {SHORE}", "", f"b\tbank%1:06:00:: {LENDER}", f"c {POSSESS}", "d zorblat%1:00:00::"]
    gold = write_lines(tmp_path / "small.gold.key.txt", lines)
    (result,) = run("evaluate", "senses", task, "--format", "json").json_lines
    # The first sense misses the lender, and raw text the stop word.
    expected = {"instances": 4, "senserank": 3 / 4, "first_sense": 2 / 4, "raw_text": 2 / 4}
    assert result["accuracy"]["all"] == expected
    assert "all 4 0.7500" in " ".join(run("evaluate", "senses", task, "--gold", gold).out.split())
    assert "is an input" in run("evaluate", "senses", task, "--keys-out", gold).error


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<corpus><text>", "not plain XML"),
        ('<!DOCTYPE c [<!ENTITY a "b">]><c>&a;</c>', "not plain XML"),
        ('<?xml version="1.0" encoding="GBK"?><c/>', "in UTF-8"),
        ("<corpus/>", "has no <instance>"),
        ("<c><sentence><instance>car</instance></sentence></c>", "needs an id"),
    ],
)
def test_a_bad_task_gets_one_line(run, tmp_path, content, message):
    assert message in run("evaluate", "senses", write_lines(tmp_path / "x.xml", [content])).error


TAG_FILE = b"""<s snum="1">
<wf cmd="done" rdf="group" pos="NNP" lemma="group" wnsn="1" lexsn="1:03:00::" pn="group">A_Club</wf>
<wf cmd="done" pos="NN" lemma="bank" wnsn="2" lexsn="1:14:00::">bank</wf>
<wf cmd="ignore" pos="IN">of</wf>
<wf cmd="done" pos="NN" lemma="cable_television" lexsn="1:06:00::;1:10:00::">cable_television</wf>
<wf cmd="done" pos="NN" lemma="motorcar" wnsn="1" lexsn="1:06:00::">motorcars</wf>
<punc>.</punc>
</s>"""


def test_semcor_is_read_without_its_names(tmp_path):
    (tmp_path / "br-a01.xml").write_bytes(TAG_FILE)
    ((words,),) = read_semcor(tmp_path)
    assert " ".join(word.text for word in words) == "A Club bank of cable television motorcars ."
    assert [len(word.keys) for word in words] == [0, 1, 0, 2, 1, 0]
    assert words[1].keys == (LENDER,)


def test_a_tag_file_that_is_no_xml_is_reported(run, tmp_path):
    (tmp_path / "senses").mkdir()
    tag_file = write_lines(tmp_path / "br-a01", ["<s snum=1>"])
    with tarfile.open(tmp_path / "senses" / "semcor-3.0.tar.xz", "w:xz") as archive:
        archive.add(tag_file, "semcor/brown1/tagfiles/br-a01")
    outcome = run("evaluate", "papers", tmp_path, "--out", tmp_path / "out", "--only", "table-2")
    assert (outcome.status, "not plain XML" in outcome.err) == (1, True)


def test_one_command_runs_every_experiment(run, tmp_path):
    data, out = tmp_path / "data", tmp_path / "out"
    for name in ("senses", "hownet", "clustering"):
        (data / name).mkdir(parents=True)
    assert "needs" in run("evaluate", "papers", data, "--out", out).error
    write_hownet(data / "hownet")
    for seed, name in enumerate(SETS):
        write_lines(data / "clustering" / f"{name}.jsonl", topical_documents(seed, 6))
    chinese = [{"text": item["text"], "label": row // 3} for row, item in enumerate(CHINESE[:6])]
    write_lines(data / "clustering" / "sogou.jsonl", chinese * 4)
    with tarfile.open(data / "senses" / "semcor-3.0.tar.xz", "w:xz") as archive:
        for number in range(12):
            member = tarfile.TarInfo(f"semcor/brown1/tagfiles/br-a{number}")
            member.size = len(TAG_FILE)
            archive.addfile(member, io.BytesIO(TAG_FILE))

    printed = run("evaluate", "papers", data, "--out", out, "--seeds", 1).out
    expected = {f"{name}.{suffix}" for name in EXPERIMENT_NAMES for suffix in ("md", "png")}
    assert {path.name for path in out.iterdir()} == expected
    assert "| tfidf | " + "1.000 | " * 6 in printed
    assert "| vsm, all words | 1.000 | 1.000 | 1.000 |" in printed
    # Of the three words, WordNet's first sense misses only the bank.
    assert "| first sense | 0.667 | 0.667 | 0.667 |" in printed
