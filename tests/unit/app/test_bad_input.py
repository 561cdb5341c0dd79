"""Bad input works or gets one clear line, and no good document is lost."""

import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from corpora import EVERYDAY
from helpers import refusing_url, write_lines

import senserank
from senserank.api.connection import named_cluster


def test_an_unreachable_cluster_is_named_without_its_password(run, tmp_path):
    path = write_lines(tmp_path / "corpus.jsonl", EVERYDAY)
    with refusing_url() as url:
        for command in [("index", path), ("search", "car"), ("status",)]:
            outcome = run(*command, "--index", "x", "--url", url.replace("//", "//me:secret@"))
            assert f"cannot reach the cluster at {url}" in outcome.error
            assert "secret" not in outcome.err


@pytest.mark.parametrize("path", ["", "/absent"], ids=["a page", "an error page"])
def test_a_web_server_that_is_no_search_engine(run, tmp_path, path):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), partial(Quiet, directory=tmp_path)) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}{path}"
        assert "not as a search engine" in run("status", "--url", url).error


@pytest.mark.parametrize(
    "url",
    [
        *["", " ", "/a", "http://", "http://:1", "http://127.0.0.1:port"],
        "htps://127.0.0.1:1",
        "http://me:12/34@127.0.0.1:1",
    ],
)
def test_a_malformed_url_is_refused_before_any_request(url):
    # A guess could send documents to another cluster, or a password in the clear.
    with pytest.raises((senserank.InputError, senserank.EngineError), match="the URL"):
        named_cluster(None, url)


@pytest.mark.parametrize("start", ["", "HTTP://", "http://me%40home:a%2Fb@", "http://me:a@b@"])
def test_other_spellings_of_a_url(start):
    assert named_cluster(None, f"{start}127.0.0.1:1/").url == "http://127.0.0.1:1"


def test_searching_never_installs_the_local_stack(run):
    assert "senserank up" in run("search", "car", "--index", "x").error
    assert run("status").out.split() == ["state:", "not", "installed"]
