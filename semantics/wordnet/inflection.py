"""Every written form of a lemma, so that finding a word's lemmas is one table look-up."""

from collections.abc import Iterator

from senserank.semantics.wordnet.entries import IrregularForms, WordNetEntry

# Rough shares of a lemma's uses that one form takes. They keep "owner" from meaning "more own".
_BASE_SHARE = {"n": 0.7, "v": 0.3, "a": 1.0, "r": 1.0}
_INFLECTED_SHARE = {"n": 0.3, "v": 0.2, "a": 0.02, "r": 0.02}
_VOWELS = "aeiou"


class Inflector:
    """Inflects lemmas by English spelling rules and WordNet's lists of irregular forms."""

    def __init__(self, entries: list[WordNetEntry], irregular: IrregularForms) -> None:
        self._lemmas = {(entry.lemma, entry.pos) for entry in entries}
        self._irregular = irregular

    def forms(self, lemma: str, pos: str) -> dict[str, float]:
        """Return each form of a lemma, with its rough share of the lemma's uses.

        A verb phrase inflects its first word, and a noun phrase its last, or the one before "of".
        """
        words = lemma.split("_")
        inflected = list(self._irregular.get((lemma, pos), []))
        if pos == "v":
            inflected += ["_".join([form, *words[1:]]) for form in self._verb_forms(words[0])]
        elif pos == "n":
            for at in [len(words) - 1, *(at for at, word in enumerate(words[1:]) if word == "of")]:
                before, after = words[:at], words[at + 1 :]
                inflected += [
                    "_".join([*before, form, *after]) for form in self._plurals(words[at])
                ]
        elif pos == "a" and lemma.isalpha():
            inflected += [_suffixed(lemma, "er"), _suffixed(lemma, "est")]
        return {**dict.fromkeys(inflected, _INFLECTED_SHARE[pos]), lemma: _BASE_SHARE[pos]}

    def _plurals(self, noun: str) -> Iterator[str]:
        yield from self._irregular.get((noun, "n"), [])
        if noun.endswith("man"):
            yield noun[:-3] + "men"
        if noun[-1].isalpha() and len(noun) > 1:
            yield from _s_forms(noun)

    def _verb_forms(self, verb: str) -> Iterator[str]:
        irregular = self._irregular.get((verb, "v"), [])
        yield from irregular
        yield from _s_forms(verb)
        # "hoping" belongs to "hope" and "seed" is no past of "see", yet "burned" is one of "burn".
        if irregular and (verb + "e", "v") in self._lemmas:
            return
        past = _suffixed(verb, "ed")
        if not (irregular and (past, "n") in self._lemmas):
            yield past
        yield verb + "ing" if verb.endswith(("ee", "oe", "ye")) else verb.removesuffix("e") + "ing"


def regular_forms(word: str, pos: str) -> list[str]:
    """Return the plural of a noun, or the forms of a verb, as if the word were regular."""
    forms = Inflector([], {}).forms(word, pos) if pos in "nv" else {}
    return [form for form in forms if form != word]


def _ends_in_consonant_y(word: str) -> bool:
    return len(word) > 1 and word[-1] == "y" and word[-2] not in _VOWELS


def _s_forms(word: str) -> list[str]:
    """Return the ways to add "-s" to a word: "cities", "boxes", "photos" or "photoes"."""
    if _ends_in_consonant_y(word):
        return [word[:-1] + "ies"]
    if word.endswith(("s", "x", "z", "sh")):
        return [word + "es"]
    return [word + "s", word + "es"] if word.endswith(("ch", "o")) else [word + "s"]


def _suffixed(word: str, suffix: str) -> str:
    """Add a suffix that begins with "e": "happy" gives "happier", and "hope" gives "hoped"."""
    return (word[:-1] + "i" if _ends_in_consonant_y(word) else word.removesuffix("e")) + suffix
