"""Disambiguation on an all-words task, by the model that indexing would fit to its text."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from senserank.semantics.analysis.lexicon import Lexicon
from senserank.semantics.arrays import Ints
from senserank.semantics.errors import InputError
from senserank.semantics.wordnet_compiler.loader import load_entries, load_wordnet
from senserank.semantics.wsd.disambiguation import disambiguate
from senserank.semantics.wsd.given_lemmas import by_lemma, with_given_lemmas
from senserank.semantics.wsd.tagged_text import TaggedDocument, Word, read_tagged
from senserank.semantics.wsd.training import SenseTraining, train_senses

log = logging.getLogger(__name__)

_GROUPS = {"all": "", "nouns": "n", "verbs": "v", "adjectives": "a", "adverbs": "r"}


@dataclass(frozen=True)
class Accuracy:
    """The share of instances that each method gets right. No answer counts as wrong."""

    instances: int
    senserank: float  # given the lemma and part of speech
    first_sense: float  # WordNet's first sense, given the same
    raw_text: float  # given only the text, as when indexing


@dataclass(frozen=True)
class SenseEvaluation:
    """The sense key that was chosen for each instance, and how accurate these are."""

    keys: dict[str, str]  # by instance id
    accuracy: dict[str, Accuracy]  # "all" and each part of speech; none with no gold keys

    def key_lines(self) -> list[str]:
        """Return the answers as the lines of a key file."""
        return [f"{instance} {key}" for instance, key in self.keys.items()]


def evaluate(
    documents: Sequence[TaggedDocument], gold: dict[str, set[str]] | None
) -> SenseEvaluation:
    """Choose a sense for each instance, and score the choices if there are `gold` keys."""
    wordnet = load_wordnet()
    text = read_tagged(documents, wordnet.lexicon)
    model = train_senses(text.analysis, wordnet, SenseTraining())

    def answers(targets: Ints, candidates: Ints, lexicon: Lexicon) -> dict[str, str]:
        """Map each target's id to the sense key of its candidate."""
        entries = lexicon.candidate_entries[candidates]
        pairs = zip(targets.tolist(), entries.tolist(), strict=True)
        return {text.targets[target].id: lexicon.entry_keys[entry] for target, entry in pairs}

    choices, mentions = disambiguate(text.analysis, wordnet, model), text.raw_mentions
    found = np.flatnonzero(mentions >= 0)
    raw = answers(found, choices.candidates[choices.best][mentions[found]], wordnet.lexicon)

    lemmas = by_lemma(wordnet, load_entries())
    analysis, known = with_given_lemmas(text, lemmas)
    choices = disambiguate(analysis, lemmas, model)
    given = raw | answers(known, choices.candidates[choices.best], lemmas.lexicon)
    first = answers(known, choices.candidates[choices.offsets[:-1]], lemmas.lexicon)

    keys = {word.id: given[word.id] for word in text.targets if word.id in given}
    if len(keys) < len(text.targets):
        log.warning(f"WordNet lacks {len(text.targets) - len(keys):,} instances; they get no key")
    if gold is None:
        return SenseEvaluation(keys, {})
    return SenseEvaluation(keys, _accuracy(text.targets, gold, (given, first, raw)))


def _accuracy(
    targets: list[Word], gold: dict[str, set[str]], systems: Sequence[dict[str, str]]
) -> dict[str, Accuracy]:
    """Score the answers of each system, in the order of `Accuracy`, by part of speech."""
    scored = [word for word in targets if word.id in gold]
    if not scored:
        raise InputError(f"the gold keys are for other instances than {targets[0].id!r}")
    if len(scored) < len(targets):
        log.warning(f"{len(targets) - len(scored):,} instances have no gold key and aren't scored")
    groups = {name: [w.id for w in scored if pos in ("", w.pos)] for name, pos in _GROUPS.items()}
    return {
        name: Accuracy(
            len(ids),
            *(sum(system.get(key) in gold[key] for key in ids) / len(ids) for system in systems),
        )
        for name, ids in groups.items()
        if ids
    }
