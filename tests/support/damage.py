"""Damaged profiles, written byte by byte."""

LARGEST = b"\xff\xff\xff\xff\xff\x7f"  # of the numbers


def number(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def damages(dimensions):
    """Profiles that no text has."""
    vector = b"\1" + bytes(dimensions)
    step = number((1 << 42) - 4)
    return {
        "70,000 maximal steps": vector
        + b"".join(map(number, (70_000, 0, 0, 70_000)))
        + step * 70_000,
        "features but no length": vector + bytes([0, 0, 0, 1, 4, 0]),
        "a length but no features": vector + bytes([5, 0, 0, 0]),
        "a count of zero": vector + bytes([1, 0, 0, 1, 5, 0, 0]),
        "a count that overflows": vector + bytes([1, 0, 0, 1, 5]) + number(1 << 33) + b"\0",
        "one feature twice": vector + bytes([2, 0, 0, 2, 4, 0, 0, 1]),
        "a word beyond the features": vector + bytes([1, 0, 0, 1, 4, 1]),
        "a step with no marks": vector + bytes([1, 0, 0, 1, 4, 0, 1]),
        "marks beyond the words": vector + bytes([1, 0, 0, 1, 4, 0, 2, 1]),
        "marks before the words": vector + bytes([1, 0, 0, 1, 4, 0, 0, 1]),
        "marks that overflow": vector + bytes([1, 0, 0, 1, 4, 0, 1]) + LARGEST,
        "endless features": vector + bytes([1, 0, 0]) + LARGEST,
        "an endless number": vector + b"\xff" * 99,
        "half a vector": vector[: dimensions // 2],
        "no vector and no numbers": b"\0",
        "nothing": b"",
    }
