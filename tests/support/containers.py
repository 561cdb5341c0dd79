"""What the tests that start containers share."""

import subprocess
from contextlib import contextmanager

LOOPBACK = "127.0.0.1"


@contextmanager
def finally_running(*command, env=None):
    """Runs a command after the block, even if this process is killed inside it.

    This takes the place of testcontainers' Ryuk, which needs a registry and listens on 0.0.0.0.
    """
    waiting = subprocess.Popen(
        ["sh", "-c", 'cat; exec "$@"', "sh", *map(str, command)],  # cat ends when our pipe closes
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        yield
    finally:
        waiting.communicate(timeout=120)


def published(container):
    """The host's address and port for each port that a running container publishes."""
    container.reload()
    bindings = (item for items in container.ports.values() for item in items or ())
    return [(item["HostIp"], int(item["HostPort"])) for item in bindings]
