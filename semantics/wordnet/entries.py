"""WordNet's entries and irregular forms, from its two kinds of plain table.

NLTK's reader gets both slightly wrong. It counts 0 uses of adjectives such as "each" and
"frightened", and keeps only the last line for a form with two, such as "involucra".
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FILE_SUFFIX = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
ENTRIES_FILE = "index.sense"
WORDNET_FILES = (
    "LICENSE",
    "lexnames",
    ENTRIES_FILE,
    *(f"{kind}.{suffix}" for kind in ("data", "index") for suffix in FILE_SUFFIX.values()),
    *(f"{suffix}.exc" for suffix in FILE_SUFFIX.values()),
)
POS_OF_KEY_DIGIT = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}  # the digit after the "%"

IrregularForms = dict[tuple[str, str], list[str]]  # by lemma and part of speech


@dataclass(frozen=True, slots=True)
class WordNetEntry:
    """One lemma in one sense."""

    key: str  # WordNet's sense key, such as "bank%1:17:01::"
    lemma: str
    pos: str
    sense_id: str
    sense_number: int  # 1 for the lemma's commonest sense
    count: int  # how often SemCor tags it


def sense_id(offset: int, pos: str) -> str:
    """Return a synset's ID, such as "02958343-n". Satellite adjectives count as adjectives."""
    return f"{offset:08}-{'a' if pos == 's' else pos}"


def read_entries(folder: Path) -> list[WordNetEntry]:
    """Read all of WordNet's entries, in the order of their keys."""
    entries = []
    for key, offset, number, count in _rows(folder / ENTRIES_FILE):
        lemma, _, rest = key.partition("%")
        pos = POS_OF_KEY_DIGIT[rest[0]]
        entries.append(
            WordNetEntry(key, lemma, pos, sense_id(int(offset), pos), int(number), int(count))
        )
    return entries


def read_irregular_forms(folder: Path) -> IrregularForms:
    """Read the irregular forms of each lemma that has any."""
    forms: IrregularForms = {}
    for pos, suffix in FILE_SUFFIX.items():
        for form, *lemmas in _rows(folder / f"{suffix}.exc"):
            for lemma in lemmas:
                forms.setdefault((lemma, pos), []).append(form)
    return forms


def _rows(path: Path) -> Iterator[list[str]]:
    return map(str.split, path.read_text("utf-8").splitlines())
