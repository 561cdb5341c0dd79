"""Letting Cohere's clients, which can only send a bearer key, prove who they are to the cluster."""

from senserank.engine.endpoint import basic_authorization
from senserank.rescorer.plans import Headers


def unwrapped(headers: Headers) -> list[tuple[str, str]]:
    """Replace a bearer key that holds another kind of credential with that credential."""
    return [(k, _credential(v) if k == "authorization" else v) for k, v in headers]


def _credential(authorization: str) -> str:
    """A real token has no space or colon in it, and so goes on as it came."""
    scheme, _, key = authorization.partition(" ")
    if scheme.lower() != "bearer":
        return authorization
    if key.lower().startswith(("apikey ", "basic ")):
        return key
    return basic_authorization(key) if ":" in key else authorization
