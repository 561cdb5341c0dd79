"""Fixtures for all tests: a real OpenSearch, WordNet, a small model and the command line."""

import itertools
import logging
import sys

import pytest
from corpora import EVERYDAY, fitted, write_hownet
from helpers import Outcome, private_stack
from opensearchpy import OpenSearch
from testcontainers.community.opensearch import OpenSearchContainer

import docker
import senserank
from senserank import cli
from senserank.semantics.storage import cache_folder
from senserank.semantics.wordnet.compiled import load_wordnet

IMAGE = "opensearchproject/opensearch:3.5.0"

_index_numbers = itertools.count()


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """Hides the user's cluster, stack and models. Only WordNet, a slow download, is shared."""
    cache = tmp_path_factory.mktemp("cache")
    shared = cache_folder("wordnet-3.0")
    (cache / shared.name).symlink_to(shared.absolute())
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SENSERANK_URL", raising=False)
        patch.setenv("SENSERANK_HOME", str(tmp_path_factory.mktemp("unused-home")))
        patch.setenv("SENSERANK_CACHE", str(cache))
        yield


def docker_answers():
    try:
        return docker.from_env(timeout=5).ping()
    except (docker.errors.DockerException, OSError):
        return False


@pytest.fixture(scope="session")
def cluster_url(tmp_path_factory):
    """A real OpenSearch: in a container where Docker answers, else a private local stack."""
    if docker_answers():
        with OpenSearchContainer(IMAGE) as container:
            config = container.get_config()
            yield f"http://{config['host']}:{config['port']}"
    else:
        with private_stack(tmp_path_factory.mktemp("home")) as stack:
            yield stack.up()


@pytest.fixture(scope="session")
def client(cluster_url):
    with OpenSearch(cluster_url, timeout=60) as opened:
        yield opened


@pytest.fixture
def index_name():
    return f"test-{next(_index_numbers)}"


@pytest.fixture(scope="session")
def everyday_index(cluster_url):
    """The name of an index of the everyday corpus. Tests only read it."""
    senserank.index(EVERYDAY, "everyday", url=cluster_url)
    return "everyday"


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
def choice(hownet):
    """The keywords that choose a measure."""

    def keywords(measure):
        parameters = senserank.Parameters(hownet=hownet if measure == "paper-c" else None)
        return {"measure": measure, "parameters": parameters}

    return keywords


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs the command line in this process, which spares a second of imports each time."""
    # The command line installs its own handler, which must not outlive the test.
    monkeypatch.setattr(logging.getLogger("senserank"), "handlers", [])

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
def run_on_cluster(run, cluster_url):
    return lambda *arguments: run(*arguments, "--url", cluster_url)
