"""The stack of docker/compose.yaml, with two workers, under a name and on ports of its own."""

import os
import subprocess
import uuid
from contextlib import closing
from pathlib import Path

import pytest
from containers import LOOPBACK, finally_running, published
from helpers import wait_until

import docker

COMPOSE_FILE = Path(__file__).parents[2] / "docker" / "compose.yaml"
FREE_PORTS = {f"SENSERANK_{name}_PORT": "0" for name in ("OPENSEARCH", "REDIS", "PROXY")}


class Stack:
    def __init__(self, engine, project):
        self._engine, self._label = engine, f"com.docker.compose.project={project}"

    def containers(self, service=None):
        labels = [self._label]
        if service:
            labels.append(f"com.docker.compose.service={service}")
        return self._engine.containers.list(all=True, filters={"label": labels})

    def url(self, service, scheme="http"):
        (container,) = self.containers(service)
        ((_, port),) = published(container)
        return f"{scheme}://{LOOPBACK}:{port}"

    def network(self, name):
        labels = [self._label, f"com.docker.compose.network={name}"]
        (network,) = self._engine.networks.list(filters={"label": labels})
        return network

    def is_healthy(self):
        return all(container.health == "healthy" for container in self.containers())


def compose_command():
    """Compose is a plugin of Docker's, or else a program of its own."""
    has_plugin = not subprocess.run(
        ["docker", "compose", "version"], capture_output=True
    ).returncode
    return ["docker", "compose"] if has_plugin else ["docker-compose"]


@pytest.fixture(scope="session")
def running_stack():
    project = f"senserank-test-{uuid.uuid4().hex[:12]}"
    compose = [*compose_command(), "--file", COMPOSE_FILE, "--project-name", project]
    environment = {**os.environ, **FREE_PORTS}
    down = [*compose, "down", "--volumes", "--rmi", "local", "--timeout", "0"]
    with closing(docker.from_env()) as engine, finally_running(*down, env=environment):
        up = [*compose, "up", "--build", "--detach", "--scale", "worker=2"]
        subprocess.run(up, env=environment, check=True, timeout=600)
        stack = Stack(engine, project)
        wait_until(stack.is_healthy, 180)
        yield stack


@pytest.fixture
def stack(running_stack):
    """Prints the containers' logs, which pytest shows if the test fails."""
    yield running_stack
    for container in running_stack.containers():
        print(f"--- {container.name}\n{container.logs(tail=30).decode()}")
