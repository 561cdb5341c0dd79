"""Fixtures for the tests that need a server: a real OpenSearch, indexes in it, and a proxy."""

import itertools
import os
from contextlib import closing

import pytest
from corpora import EVERYDAY
from gateway import gateway_to
from helpers import OPENSEARCH, private_stack
from live import Live
from opensearchpy import OpenSearch
from shop import WINDOW, open_shop, serving
from testcontainers.community.elasticsearch import ElasticSearchContainer
from testcontainers.community.opensearch import OpenSearchContainer
from testcontainers.core.config import testcontainers_config

import docker
import senserank

IMAGE = os.environ.get("SENSERANK_TEST_IMAGE")

_index_numbers = itertools.count()


def docker_has(*images):
    """Whether Docker answers, and has these images or can pull them."""
    try:
        with closing(docker.from_env()) as engine:
            for image in images:
                if not engine.images.list(image):
                    engine.images.pull(image)
    except (docker.errors.DockerException, OSError):
        return False
    return True


def container_of(image):
    """Either comes with security turned off."""
    if "elasticsearch" in image:
        return ElasticSearchContainer(image).with_env("discovery.type", "single-node")
    return OpenSearchContainer(image)


@pytest.fixture(scope="session")
def cluster_url(tmp_path_factory):
    """A real engine: in a container where Docker has its image, else a private local stack."""
    image = IMAGE or f"opensearchproject/opensearch:{OPENSEARCH}"
    if url := os.environ.get("SENSERANK_TEST_URL"):  # one that the tests may fill and change
        yield url
    elif IMAGE or docker_has(image, testcontainers_config.ryuk_image):
        with container_of(image).with_env("path.repo", "/tmp") as container:
            yield f"http://{container.get_container_host_ip()}:{container.get_exposed_port(9200)}"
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
