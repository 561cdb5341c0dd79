"""The stack of docker/compose.yaml, with two workers, under a name and on ports of its own."""

import os
import subprocess
import uuid
from contextlib import closing
from pathlib import Path

import pytest
from containers import LOOPBACK, finally_running, published

import docker
from senserank.local_stack.installer import install_packages

ROOT = Path(__file__).parents[2]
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


@pytest.fixture(scope="session")
def compose_program(tmp_path_factory):
    """Docker's own plugin, or else conda-forge's build of it. Debian 12's is too old."""
    if subprocess.run(["docker", "compose", "version"], capture_output=True).returncode == 0:
        return ["docker", "compose"]
    prefix = tmp_path_factory.mktemp("compose")
    install_packages("Docker Compose", ("docker-compose >=2",), prefix)
    return [prefix / "bin" / "docker-compose"]


def build_image(project):
    """Builds our image once, where Compose would build it for each service."""
    # The first name outlasts the stack, and so keeps the layers for the next run.
    names = ("senserank-test", f"{project}-worker", f"{project}-proxy")
    command = ["docker", "build", "--force-rm", "--file", "docker/Dockerfile"]
    command += ["--build-arg", "SENSERANK_PYTHON_IMAGE", *(f"--tag={name}" for name in names), "."]
    subprocess.run(command, cwd=ROOT, check=True, timeout=600)


@pytest.fixture(scope="session")
def running_stack(compose_program):
    project = f"senserank-test-{uuid.uuid4().hex[:12]}"
    compose = [*compose_program, "--file", ROOT / "docker/compose.yaml", "--project-name", project]
    environment = {**os.environ, **FREE_PORTS}
    up = [*compose, "up", "--no-build", "--wait", "--scale", "worker=2"]
    down = [*compose, "down", "--volumes", "--rmi", "local", "--timeout", "0"]
    with closing(docker.from_env()) as engine, finally_running(*down, env=environment):
        build_image(project)
        subprocess.run(up, env=environment, check=True, timeout=300)
        yield Stack(engine, project)


@pytest.fixture
def stack(running_stack):
    """Prints the containers' logs, which pytest shows if the test fails."""
    yield running_stack
    for container in running_stack.containers():
        print(f"--- {container.name}\n{container.logs(tail=30).decode()}")
