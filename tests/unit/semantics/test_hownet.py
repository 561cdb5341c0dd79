"""HowNet's two formats, paper C's formulas, and Chinese text from end to end."""

import numpy as np
import pytest
from corpora import CHINESE, TREE, write_hownet
from helpers import write_lines

import senserank
from senserank.semantics.hownet.definitions import classic_items, nested_items
from senserank.semantics.hownet.files import read_hownet
from senserank.semantics.hownet.space import SememeSpace, sememe_similarity
from senserank.semantics.parameters import DEFAULTS

RECORDS = """
NO.=000001
W_C=医生
G_C=noun [yi1 sheng1]
E_C=
W_E=doctor
DEF={person|人:{heal|治:agent={~}}}
RMK=

NO.=000002
W_C=医生
W_E=physician
DEF={person|人:{heal|治:agent={~}}}

NO.=000003
W_C=汽车
W_E=car
DEF={vehicle|车}
"""
TAXONOMY = ["person|人 hypernym thing|物", "thing|物 hyponym vehicle|车", "heal|治 antonym ride|乘"]


def brief(items):
    return [f"{item.part.name[0]} {item.kind} {item.name}" for item in items]


def vector(folder, word):
    hownet = read_hownet(folder)
    found = SememeSpace(hownet, DEFAULTS.alpha, DEFAULTS.betas).vector([word])
    return {hownet.sememes[k] if isinstance(k, int) else k: v for k, v in found.items()}


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ("a|甲,b|乙,^$c|丙", ["P sememe a|甲", "I sememe b|乙", "S sememe c|丙"]),
        ("a|甲,time=b|乙", ["P sememe a|甲", "R role time", "R sememe b|乙"]),
        ("(New York|纽约),#(x|某)", ["P word New York|纽约", "S word x|某"]),
        ("goal=(x|某),(range=20%)", ["R role goal", "R word x|某", "R role range", "R word 20"]),
        ("{a|甲,purpose}", ["P sememe a|甲", "I role purpose"]),
    ],
)
def test_classic_definitions(definition, expected):
    assert brief(classic_items(definition)) == expected


def test_nested_definitions():
    definition = '{a|甲:kind={b|乙:of={$}}{"X|某"},{c|丙:agent={~}}};{d|丁}'
    assert brief(nested_items(definition)) == [
        *("P sememe a|甲", "R role kind", "R sememe b|乙", "R role kind", "R word X|某"),
        *("S sememe c|丙", "I sememe d|丁"),
    ]


def test_sememe_similarity_worked_example():
    similarity = sememe_similarity([parent for _, parent in TREE], alpha=1.6)
    # Itself; its root, one step away at depth 1; a sibling, two away at depth 2; another tree.
    assert similarity[1, [1, 0, 2, 5]] == pytest.approx([1, 1.6 / 2.6, 3.2 / 5.2, 0])
    with pytest.raises(senserank.InputError, match="cycle"):
        sememe_similarity([0, 2, 1], alpha=1.6)


def test_a_word_is_the_mean_of_its_concepts_and_a_specific_word_brings_its_own(hownet):
    expected = {"person|人": 0.5, "content|内容": 0.17 / 2, "vehicle|车": 0.17 / 2}
    assert vector(hownet, "司机") == pytest.approx(expected)
    assert vector(hownet, "车库") == pytest.approx({"place|所": 0.5, "vehicle|车": 0.2 * 0.5})


def test_paper_c_worked_example(hownet):
    def score(first, second):
        parameters = senserank.Parameters(hownet=hownet)
        return senserank.compare_texts(
            first, second, measure="paper-c", parameters=parameters
        ).score

    # (0.5 person + 0.13 heal) against (0.5 place + 0.13 heal), with person · place = 3.2 / 5.2.
    expected = (0.25 * 3.2 / 5.2 + 0.13**2) / (0.25 + 0.13**2)
    assert score("医生", "医院") == pytest.approx(expected, abs=1e-5)
    assert score("医生", "大夫") == pytest.approx(1)
    assert (score("苹果", "苹果"), score("苹果", "医生")) == (pytest.approx(1), 0)


def test_openhownet_gives_the_same_vector_as_the_classic_files(hownet, tmp_path):
    (tmp_path / "HowNet.txt").write_text(RECORDS, "utf-8", newline="\r\n")
    write_lines(tmp_path / "triples.txt", [*TAXONOMY, "heal|治 hypernym act|动"])
    for word in ("医生", "doctor"):
        assert vector(tmp_path, word) == pytest.approx(vector(hownet, "医生"))
    parameters = senserank.Parameters(hownet=tmp_path / "HowNet.txt")
    pair = senserank.compare_texts("Physicians", "医生", measure="paper-c", parameters=parameters)
    assert pair.score == pytest.approx(1)


def test_files_are_known_by_content_and_read_as_people_save_them(hownet, tmp_path):
    for old, new in (("glossary.dat", "Words.TXT"), ("WHOLE.DAT", "tree")):
        lines = (
            " ".join(line.split()) for line in (hownet / old).read_text("utf-8-sig").splitlines()
        )
        (tmp_path / new).write_text("\n\n".join(["My copy", *lines]), "utf-8", newline="\r\n")
    (tmp_path / "picture.png").write_bytes(b"\x89PNG\xff\xfe")
    assert read_hownet(tmp_path) == read_hownet(hownet)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda folder: (folder / "WHOLE.DAT").unlink(), "no sememe tree"),
        (lambda folder: (folder / "glossary.dat").write_text("人\tN\ta|人", "gbk"), "in UTF-8"),
        (lambda folder: (folder / "more").write_text(RECORDS, "utf-8"), "several dictionaries"),
    ],
)
def test_a_folder_that_is_not_one_hownet_is_refused(tmp_path, change, message):
    change(write_hownet(tmp_path))
    with pytest.raises(senserank.InputError, match=message):
        read_hownet(tmp_path)


def test_chinese_documents_cluster_by_topic():
    labels = np.array(list(senserank.cluster(CHINESE[:6], 2).assignments.values()))
    assert (labels == labels[0]).tolist() == [True] * 3 + [False] * 3
