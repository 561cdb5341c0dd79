"""Recognising the serverless products, which lack what senserank needs."""

from senserank.engine.errors import EngineError

_UNSUPPORTED = 400


def check_not_serverless(url: str, status: int, greeting: bytes) -> None:
    """Raise EngineError if this answer to `GET /` comes from a serverless product."""
    # Amazon's has no such path. Its host gives it away where it refuses the request first.
    if (status == 404 and not greeting) or ".aoss.amazonaws.com" in url:
        product, lack = "Amazon OpenSearch Serverless", "the refresh API"
    elif status == 200 and b'"build_flavor":"serverless"' in b"".join(greeting.split()):
        product, lack = "Elastic Cloud Serverless", "hidden indexes and shard settings"
    else:
        return
    raise EngineError(
        f"{url} looks like {product}, which lacks {lack}; senserank can't run there", _UNSUPPORTED
    )
