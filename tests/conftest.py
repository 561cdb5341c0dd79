"""Fixtures for all tests: WordNet, a small model and the command line."""

import logging
import sys

import pytest
from corpora import EVERYDAY, fitted, write_hownet
from encoders import write_encoder
from helpers import JAVA_OPTIONS, Outcome

import senserank
from senserank.cli import main as cli
from senserank.semantics.storage import cache_folder
from senserank.semantics.wordnet_compiler.loader import load_wordnet


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """Hides the user's cluster, stack and models. Only WordNet, a slow download, is shared."""
    cache = tmp_path_factory.mktemp("cache")
    shared = cache_folder("wordnet-3.0")
    (cache / shared.name).symlink_to(shared.absolute())
    with pytest.MonkeyPatch.context() as patch:
        for name in ("URL", "BROKER", "USER", "PASSWORD", "API_KEY", "CA_CERT"):
            patch.delenv(f"SENSERANK_{name}", raising=False)
        patch.setenv("SENSERANK_HOME", str(tmp_path_factory.mktemp("unused-home")))
        patch.setenv("OPENSEARCH_JAVA_OPTS", JAVA_OPTIONS)
        patch.setenv("SENSERANK_CACHE", str(cache))
        yield


@pytest.fixture(scope="session")
def wordnet():
    return load_wordnet()


@pytest.fixture(scope="session")
def model(wordnet):
    """Fitted on the everyday corpus, with no cluster."""
    return fitted(EVERYDAY, wordnet)


@pytest.fixture(scope="session")
def hownet(tmp_path_factory):
    return write_hownet(tmp_path_factory.mktemp("hownet"))


@pytest.fixture(scope="session")
def encoder(tmp_path_factory, model):
    """The folder of a small encoder that really runs."""
    return str(write_encoder(tmp_path_factory.mktemp("encoder"), model.word_vectors))


@pytest.fixture(scope="session")
def choice(hownet):
    """The keywords that choose a measure."""

    def keywords(measure):
        parameters = senserank.Parameters(hownet=hownet if measure == "paper-c" else None)
        return {"measure": measure, "parameters": parameters}

    return keywords


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs the command line in this process, which spares a second of imports each time."""
    # The command line installs its own handler, which must not outlive the test.
    monkeypatch.setattr(logging.getLogger("senserank"), "handlers", [])
    monkeypatch.chdir(tmp_path)  # where rejected documents go

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["senserank", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            cli.main()
        out, err = capsys.readouterr()
        code = stop.value.code
        if isinstance(code, str):  # as the interpreter would
            return Outcome(1, out, f"{err}{code}\n")
        return Outcome(code or 0, out, err)

    return run_command


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes under a name, and returns the path."""

    def save(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save
