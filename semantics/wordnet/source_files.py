"""Reading Princeton's database files. NLTK's reader is slow to load and unsafe under threads."""

from dataclasses import dataclass
from pathlib import Path

FILE_SUFFIX = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
FILE_NAMES = [
    "LICENSE",
    "index.sense",
    *(f"data.{suffix}" for suffix in FILE_SUFFIX.values()),
    *(f"{suffix}.exc" for suffix in FILE_SUFFIX.values()),
]
POS_OF_KEY_DIGIT = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}


@dataclass(frozen=True, slots=True)
class Synset:
    sense_id: str
    lemmas: list[str]
    pointers: list[tuple[str, str]]  # symbol, sense ID
    definition: str
    examples: str


@dataclass(frozen=True, slots=True)
class WordNetEntry:
    """One lemma in one sense."""

    key: str
    lemma: str
    pos: str
    sense_id: str
    sense_number: int
    count: int  # how often SemCor tags it


def _sense_id(offset: str, pos: str) -> str:
    """Offsets alone collide across parts of speech. Satellite adjectives are adjectives."""
    return f"{offset}-{'a' if pos == 's' else pos}"


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").splitlines() if not line.startswith(" ")]


def read_synsets(folder: Path) -> list[Synset]:
    synsets = []
    for pos, suffix in FILE_SUFFIX.items():
        for line in _lines(folder / f"data.{suffix}"):
            head, _, gloss = line.partition("|")
            cells = head.split()
            lemmas_end = 4 + 2 * int(cells[3], 16)
            pointers_end = lemmas_end + 4 * int(cells[lemmas_end])
            definition, _, examples = gloss.partition('; "')
            synsets.append(
                Synset(
                    sense_id=_sense_id(cells[0], pos),
                    lemmas=[cell.split("(")[0].replace("_", " ") for cell in cells[4:lemmas_end:2]],
                    pointers=[
                        (cells[at], _sense_id(cells[at + 1], cells[at + 2]))
                        for at in range(lemmas_end + 1, pointers_end, 4)
                    ],
                    definition=definition.strip(" ;"),
                    examples=examples,
                )
            )
    return synsets


def read_entries(folder: Path) -> list[WordNetEntry]:
    entries = []
    for line in _lines(folder / "index.sense"):
        key, offset, number, count = line.split()
        lemma, _, rest = key.partition("%")
        pos = POS_OF_KEY_DIGIT[rest[0]]
        entries.append(
            WordNetEntry(key, lemma, pos, _sense_id(offset, pos), int(number), int(count))
        )
    return entries


def read_irregular_forms(folder: Path) -> dict[tuple[str, str], list[str]]:
    """The irregular forms of each lemma and part of speech."""
    forms: dict[tuple[str, str], list[str]] = {}
    for pos, suffix in FILE_SUFFIX.items():
        for line in _lines(folder / f"{suffix}.exc"):
            form, *lemmas = line.split()
            for lemma in lemmas:
                forms.setdefault((lemma, pos), []).append(form)
    return forms
