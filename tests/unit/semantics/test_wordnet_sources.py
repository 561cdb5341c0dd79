"""Reading WordNet's files with NLTK, and keeping them in the cache."""

import subprocess
import sys

import nltk
import pytest

from senserank.semantics.wordnet.entries import WORDNET_FILES, read_irregular_forms
from senserank.semantics.wordnet.source_files import Synset, read_synsets
from senserank.semantics.wordnet_compiler import download, loader

# A synset's offset is where its line starts, so each file has one.
TINY_WORDNET = dict.fromkeys(WORDNET_FILES, "") | {
    "lexnames": "00 all 1\n",
    "index.sense": "beauty%1:00:00:: 00000000 1 7\n",
    "index.noun": "beauty n 1 0 1 0 00000000\n",
    "data.noun": "00000000 00 n 02 beauty 0 good_looks 0 001 = 00000000 a 0000 | a quality  \n",
    "index.adj": "fair a 1 0 1 0 00000000\n",
    "data.adj": '00000000 00 a 01 fair(a) 0 001 + 00000000 n 0101 | pleasing; "so fair"- Poe\n',
    "noun.exc": "involucra involucre\ninvolucra involucrum\n",
}


@pytest.fixture
def sources(tmp_path, monkeypatch):
    monkeypatch.setenv("SENSERANK_CACHE", str(tmp_path))
    folder = tmp_path / "wordnet-3.0" / "sources"
    folder.mkdir(parents=True)
    for name, text in TINY_WORDNET.items():
        (folder / name).write_text(text)
    return folder


@pytest.mark.filterwarnings("error::UserWarning")
def test_synsets_are_read_with_none_of_nltks_own_data(sources, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [])
    assert read_synsets(sources) == [
        Synset("00000000-n", ["beauty", "good looks"], [("=", "00000000-a")], "a quality", ""),
        Synset("00000000-a", ["fair"], [("+", "00000000-n")], "pleasing", 'so fair"- Poe'),
    ]
    assert nltk.data.path == []


def test_an_irregular_form_may_have_two_lemmas(sources):
    expected = {("involucre", "n"): ["involucra"], ("involucrum", "n"): ["involucra"]}
    assert read_irregular_forms(sources) == expected


def test_a_cache_is_filled_again_only_when_it_lacks_a_needed_file(sources, monkeypatch):
    monkeypatch.setattr(download, "obtain_files", lambda: {"lexnames": b"fresh"})
    (sources / "lexnames").unlink()
    assert [entry.count for entry in loader.load_entries()] == [7]
    assert not (sources / "lexnames").exists()
    assert (loader.source_folder() / "lexnames").read_bytes() == b"fresh"


def test_using_a_compiled_wordnet_never_imports_nltk(wordnet):
    code = "import sys, senserank; senserank.senses('a car'); print('nltk' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
