"""`senserank.up`, the Python form of the command `up`."""

from senserank.local_stack.services import LocalRedis, LocalStack


def up(*, redis: bool = False) -> str:
    """Start the local OpenSearch, installing it first if need be.

    :param redis: Whether to start a Redis for workers too. `status` gives its URL.
    :return: The URL of OpenSearch.
    """
    if redis:
        LocalRedis().up()
    return LocalStack().up()
