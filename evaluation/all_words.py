"""The all-words format of Raganato, Camacho-Collados and Navigli (2017), and its key files."""

from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from senserank.indexer.readers.text_stream import open_text
from senserank.semantics.errors import InputError
from senserank.semantics.wsd.tagged_text import TaggedDocument, Word

MAX_BYTES = 100_000_000
_POS = {"NOUN": "n", "N": "n", "VERB": "v", "V": "v", "ADJ": "a", "A": "a", "ADV": "r", "R": "r"}


def read_task(path: Path) -> list[TaggedDocument]:
    """Read a task's XML file as documents, in which each `<instance>` is a target."""
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
    try:
        root = ElementTree.parse(path).getroot()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path} is not plain XML in UTF-8: {error}") from error
    documents: list[TaggedDocument] = [
        [[_word(item, path) for item in sentence] for sentence in text.iterfind(".//{*}sentence")]
        for text in root.findall(".//{*}text") or [root]
    ]
    ids = [
        word.id for document in documents for sentence in document for word in sentence if word.id
    ]
    if not ids:
        raise InputError(f"{path} has no <instance> in a <sentence>")
    if len(set(ids)) < len(ids):
        raise InputError(f"{path} gives several instances the same id")
    return documents


def _word(element: Element, path: Path) -> Word:
    """Convert a token, which has an id, a lemma and a part of speech if it is an instance."""
    text = "".join(element.itertext()).strip()
    if not element.tag.endswith("instance"):
        return Word(text)
    if len(element.get("id", "").split()) != 1:
        raise InputError(f"{path}: the instance {text!r} needs an id with no spaces")
    lemma = "_".join(element.get("lemma", "").lower().split())
    pos = _POS.get(element.get("pos", "").upper(), "")
    return Word(text, element.attrib["id"].strip(), lemma, pos)


def gold_beside(path: Path) -> Path | None:
    """Return the `NAME.gold.key.txt` that lies beside `NAME.data.xml`, if there is one."""
    gold = path.with_name(path.name.removesuffix(".xml").removesuffix(".data") + ".gold.key.txt")
    return gold if gold.exists() else None


def read_keys(path: Path) -> dict[str, set[str]]:
    """Read a key file, and return the right sense keys of each instance."""
    keys: dict[str, set[str]] = {}
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            if cells := line.removeprefix("\ufeff").replace(",", " ").replace(";", " ").split():
                if len(cells) < 2 or not all("%" in key for key in cells[1:]):
                    raise InputError(
                        f"{path}, line {number}: expected an id and sense keys, in UTF-8"
                    )
                keys.setdefault(cells[0], set()).update(key.lower() for key in cells[1:])
    return keys
