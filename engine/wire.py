"""Decoding and encoding JSON so that users' values stay as they wrote them."""

import re
from functools import cache
from typing import Any

import msgspec

# Half a surrogate pair, as left by a program that cut an emoji in two, is no JSON to our parser.
# It travels through our code as five noncharacters.
_ESCAPE = re.compile(
    rb"\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u([dD][89a-fA-F][0-9a-fA-F]{2})"
)
_MASK = rb"\uFDEF"
_MASKED = re.compile(rb"\\uFDEF" + rb"\\uFDD(\w)" * 4)


_exact = msgspec.json.Decoder(float_hook=msgspec.Raw).decode


def decode_exactly(data: bytes) -> Any:
    """Decode JSON, and keep each number that has a fraction or an exponent as written."""
    return _exact(data)


def decode(data: bytes | msgspec.Raw, kind: Any = Any) -> Any:
    """Decode JSON as the type `kind`, even if a string holds half a surrogate pair."""
    try:
        return _decoder(kind)(data)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError:
        return _decoder(kind)(_ESCAPE.sub(_masked, bytes(data)))


@cache
def _decoder(kind: Any) -> Any:
    return msgspec.json.Decoder(kind).decode


def encode(value: Any) -> bytes:
    """Encode a value as one line of JSON, and restore any half pair that `decode` masked."""
    data = msgspec.json.encode(value).replace(b"\n", b" ")
    return _MASKED.sub(rb"\\u\1\2\3\4", data) if _MASK in data else data


def _masked(escape: re.Match[bytes]) -> bytes:
    """Replace an escape of half a surrogate pair by noncharacters, and keep any other."""
    if not escape[1]:
        return escape[0]
    return _MASK + b"".join(rb"\uFDD%c" % digit for digit in escape[1])
