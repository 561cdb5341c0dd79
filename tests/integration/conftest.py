"""Fixtures for the tests that need a server: a real OpenSearch, indexes in it, and a proxy."""

import itertools
import os
import uuid
from contextlib import closing, contextmanager

import pytest
from containers import LOOPBACK, finally_running, published
from corpora import EVERYDAY
from gateway import gateway_to
from helpers import JAVA_OPTIONS, OPENSEARCH, private_stack
from live import Live
from opensearchpy import OpenSearch
from shop import WINDOW, open_shop, serving
from testcontainers.community.elasticsearch import ElasticSearchContainer
from testcontainers.community.opensearch import OpenSearchContainer
from testcontainers.core.config import ConnectionMode, testcontainers_config

import docker
import senserank

IMAGE = os.environ.get("SENSERANK_TEST_IMAGE") or os.environ.get("SENSERANK_OPENSEARCH_IMAGE")
CONTAINER_SETTINGS = {
    "OPENSEARCH_JAVA_OPTS": JAVA_OPTIONS,
    "discovery.type": "single-node",
    "cluster.routing.allocation.disk.threshold_enabled": "false",
    "path.data": "/scratch/data",
    "path.repo": "/scratch/snapshots",
}

_index_numbers = itertools.count()


def docker_has(image):
    """Whether Docker answers, and has this image or can pull it."""
    try:
        with closing(docker.from_env()) as engine:
            if not engine.images.list(image):
                engine.images.pull(image)
    except (docker.errors.DockerException, OSError):
        return False
    return True


@contextmanager
def engine_in_container(image):
    """Yields the URL of an engine that has security turned off, and its data in memory."""
    testcontainers_config.ryuk_disabled = True
    testcontainers_config.tc_host_override = LOOPBACK
    testcontainers_config.connection_mode_override = ConnectionMode.docker_host
    kind = ElasticSearchContainer if "elasticsearch" in image else OpenSearchContainer
    name = f"senserank-test-{uuid.uuid4().hex[:12]}"
    container = kind(image).with_name(name).with_envs(**CONTAINER_SETTINGS)
    container.with_tmpfs_mount("/scratch")
    container.ports = {"9200/tcp": (LOOPBACK, None)}  # a free port; the default is on 0.0.0.0
    with finally_running("docker", "rm", "--force", "--volumes", name), container:
        ((host, port),) = published(container.get_wrapped_container())
        assert host == LOOPBACK
        yield f"http://{host}:{port}"


@pytest.fixture(scope="session")
def cluster_url(tmp_path_factory):
    """A real engine: in a container where Docker has its image, else a private local stack."""
    image = IMAGE or f"opensearchproject/opensearch:{OPENSEARCH}"
    if url := os.environ.get("SENSERANK_TEST_URL"):  # one that the tests may fill and change
        yield url
    elif IMAGE or docker_has(image):
        with engine_in_container(image) as url:
            yield url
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


@pytest.fixture
def live(cluster_url, index_name):
    return Live(cluster_url, index_name)


@pytest.fixture
def gateway(cluster_url):
    with gateway_to(cluster_url) as opened:
        yield opened


@pytest.fixture(scope="session")
def everyday_index(cluster_url):
    """The name of an index of the everyday corpus. Tests only read it."""
    senserank.index(EVERYDAY, "everyday", url=cluster_url)
    return "everyday"


@pytest.fixture
def run_on_cluster(run, cluster_url):
    return lambda *arguments: run(*arguments, "--url", cluster_url)


@pytest.fixture(scope="session")
def shop(cluster_url):
    """Tests only read it."""
    return open_shop(cluster_url)


@pytest.fixture(scope="session")
def proxy(shop):
    with serving(shop.url, "--window", WINDOW) as (url, _):
        yield Live(url, shop.name)
