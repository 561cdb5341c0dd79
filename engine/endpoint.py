"""Where a cluster is, and how we prove who we are and check who it is."""

import os
import ssl
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import unquote, urlsplit

import certifi

from senserank.engine.errors import EngineError

_DEFAULT_PORTS = {"http": 9200, "https": 443}


@dataclass(frozen=True)
class Endpoint:
    """A cluster's URL, our credential for it, and the CA that vouches for it."""

    url: str  # holds no credentials
    authorization: str | None = field(default=None, repr=False)
    ca_cert: str | None = None

    @classmethod
    def parse(cls, url: str, environment: Mapping[str, str] = os.environ) -> Self:
        """Read a URL. Credentials come from the URL itself, else from the environment."""
        # The cause of a failure may quote a password.
        with suppress(ValueError, KeyError):
            parts = urlsplit(url if "://" in url else f"http://{url}")
            port = parts.port or _DEFAULT_PORTS[parts.scheme]
            # Half a password would be read as a path.
            is_whole = parts.netloc.count("@") == url.count("@") and url == url.strip()
            if parts.scheme in _DEFAULT_PORTS and parts.hostname and is_whole:
                host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
                return cls(
                    f"{parts.scheme}://{host}:{port}{parts.path.rstrip('/')}",
                    _authorization(parts.username, parts.password, environment),
                    environment.get("SENSERANK_CA_CERT") or None,
                )
        raise EngineError(
            "the URL is not of the form http[s]://[user:password@]host:port, "
            "with any / ? or # in the password percent-encoded"
        )

    def tls(self) -> ssl.SSLContext | None:
        """Build the context that verifies the cluster's certificate, or None for plain HTTP."""
        if not self.url.startswith("https:"):
            return None
        try:
            context = ssl.create_default_context(cafile=self.ca_cert)
        except OSError as error:
            raise EngineError(f"cannot use {self.ca_cert} as a CA certificate: {error}") from error
        if self.ca_cert is None:
            context.load_verify_locations(certifi.where())
        # Python 3.13 sets this, which rejects Elasticsearch's own CA for naming no key usage.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        return context


def _authorization(
    user: str | None, password: str | None, environment: Mapping[str, str]
) -> str | None:
    """Build the Authorization header from a password, else from an API key."""
    key = environment.get("SENSERANK_API_KEY", "").strip()
    if key and not user:
        if not (key.isascii() and key.isprintable()):  # the HTTP library's error would quote it
            raise EngineError("SENSERANK_API_KEY holds characters that no API key has")
        return f"ApiKey {b64encode(key.encode()).decode() if ':' in key else key}"
    user = unquote(user) if user else environment.get("SENSERANK_USER")
    password = unquote(password) if password else environment.get("SENSERANK_PASSWORD", "")
    return basic_authorization(f"{user}:{password}") if user else None


def basic_authorization(login: str) -> str:
    """Build the Authorization header for `user:password`."""
    return f"Basic {b64encode(os.fsencode(login)).decode()}"
