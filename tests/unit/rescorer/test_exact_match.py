"""An exact title, a product code or a rare name puts its document first."""

from senserank.rescorer.exact_match import spelled_as_asked
from senserank.semantics.profiles import Text


def test_a_name_is_spelled_whole_whatever_its_case_accents_and_punctuation():
    bodies = [
        "(rt 900).",
        "RT900",
        "RT-900's",
        "型号RT-900的",
        "RT-900-B",
        "X-RT-900",
        "RT-9000",
        "ART-900",
    ]
    texts = [Text("Ŕt-900", ""), *(Text("", body) for body in bodies)]
    assert spelled_as_asked("RT-900", texts).tolist() == [2, 1, 1, 1, 1, 0, 0, 0, 0]
