"""The local stack, from installation to a restart. The tests share one, since a start is slow."""

import asyncio
import ipaddress
import socket
import subprocess
from pathlib import Path
from tempfile import mkdtemp
from urllib.parse import urlsplit

import psutil
import pytest
from corpora import EVERYDAY
from helpers import ids_of, private_stack
from opensearchpy import OpenSearch

import senserank
from senserank.local_stack.services import LocalStack


async def index_as_a_notebook_would():
    """With no URL this installs and starts the stack, here while an event loop runs."""
    senserank.index(EVERYDAY[:3], "kept")


@pytest.fixture(scope="module")
def shared_stack():
    home = Path(mkdtemp(prefix="senserank home "))
    home.chmod(0o755)  # else root's stack would move to a path with no space
    with private_stack(home) as private, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SENSERANK_HOME", str(home))
        asyncio.run(index_as_a_notebook_would())
        yield private


@pytest.fixture
def stack(shared_stack):
    shared_stack.up()  # so that the tests may run in any order
    return shared_stack


def server_of(stack):
    return psutil.Process(int((stack.folder / "pid").read_text()))


def test_up_prints_the_url_of_the_server_that_already_runs(stack, run):
    before = server_of(stack)
    assert run("up").out == f"{stack.url}\n"
    assert server_of(stack) == before


def test_status_names_the_server_and_its_folder(stack, run):
    (state,) = run("status", "--format", "json").json_lines
    assert (state["state"], state["url"]) == ("running", stack.url)
    assert state["folder"] == str(stack.folder)


def test_the_server_listens_on_loopback_only_and_is_not_root(stack):
    server = server_of(stack)
    assert server.uids().effective != 0
    nodes = OpenSearch(stack.url).nodes.info(metric="http,transport")["nodes"]
    (node,) = nodes.values()
    for address in node["http"]["bound_address"] + node["transport"]["bound_address"]:
        assert ipaddress.ip_address(urlsplit(f"//{address}").hostname).is_loopback


def test_data_is_kept_across_a_restart_even_if_the_port_is_taken(stack, run):
    port = urlsplit(stack.url).port
    assert run("down").messages == ["Stopped the local stack"]
    assert senserank.status().state == "stopped"
    assert "the local stack is stopped" in run("status", "--index", "kept").error
    assert run("down").messages == ["It was not running"]
    with socket.create_server(("127.0.0.1", port)):
        assert ids_of(senserank.search("car", "kept")) == ["automobile"]  # this starts it
        assert urlsplit(stack.url).port != port


def test_a_stranger_who_has_the_servers_old_process_id_is_left_alone(tmp_path):
    stack = LocalStack(tmp_path)
    stack.folder.mkdir()
    (stack.folder / "installed").touch()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        (stack.folder / "pid").write_text(str(stranger.pid))
        assert (stack.url, stack.down(), stranger.poll()) == (None, False, None)


def test_a_server_that_cannot_start_points_to_its_log(stack, run, monkeypatch):
    stack.down()
    monkeypatch.setenv("OPENSEARCH_JAVA_OPTS", "-XX:+NoSuchOption")
    outcome = run("up")
    assert outcome.status == 1
    assert outcome.messages[-1].endswith(f"while starting; see {stack.folder / 'console.log'}")
    assert "NoSuchOption" in (stack.folder / "console.log").read_text()
