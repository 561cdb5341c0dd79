"""`senserank.down`, the Python form of the command `down`."""

from senserank.local_stack.services import LocalRedis, LocalStack


def down() -> bool:
    """Stop the local OpenSearch and Redis, and keep their data.

    :return: Whether either was running.
    """
    redis_was_running = LocalRedis().down()
    opensearch_was_running = LocalStack().down()
    return redis_was_running or opensearch_was_running
