"""Letting a query match more documents: by true synonyms, or also with typos and missing words.

Each clause gains its alternatives where it stands, so every filter still applies.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice, product
from typing import Literal

from senserank.rescorer.dsl.clauses import Node, TextClause
from senserank.rescorer.dsl.query_text import QueryText
from senserank.rescorer.expansion import any_of, match
from senserank.rescorer.schema import Searched
from senserank.rescorer.target import Target
from senserank.semantics.errors import InputError
from senserank.semantics.ranking.queries import Query
from senserank.semantics.ranking.recent_queries import read_query
from senserank.semantics.ranking.spellings import respellings_as_synonyms
from senserank.semantics.ranking.steering import lexicon_matches, steered_synonyms
from senserank.semantics.ranking.synonyms import Synonyms, true_synonyms

Widening = bool | Literal["fallback"]
Widener = Callable[[QueryText, Target], None]  # changes the query in place

FALLBACK: Literal["fallback"] = "fallback"
MAX_WIDENED = 8  # clauses
MAX_ADDED_TERMS = 500  # words × fields in all, which keeps a query within the engine's limit
MAX_REWORDINGS = 16
SYNONYM_BOOST, TYPO_BOOST = 0.8, 0.6
MAX_MISSING = "-50%"  # of the words, rounded down
MAX_SPELLINGS = 10  # that a typo may stand for
_TYPOS = {"fuzziness": "AUTO", "prefix_length": 1, "max_expansions": MAX_SPELLINGS}
_AT_LEAST = "minimum_should_match"
_SYNTAX = re.compile(r"[^\w.']")  # what may be an operator in a query string
_NOT_REWORDED = ("boost", "default_field", "fuzziness", "_name")
_MATCHES = ("match", "multi_match", "combined_fields", "query_string", "simple_query_string")


def check_widening(widen: object) -> None:
    """Raise InputError for a value that is no way of widening."""
    if widen not in (False, True, FALLBACK):
        raise InputError(f"widen is {widen!r}; it must be False, True or {FALLBACK!r}")


def add_synonyms(words: QueryText, target: Target) -> None:
    """Let each word be matched by its true synonyms and other spellings, as strictly as before."""
    _add_alternatives(words, target, _alternatives)


def add_lexicon(words: QueryText, target: Target) -> None:
    """Let each word be matched by those that the index's lexicon groups it with."""
    _add_alternatives(words, target, by_lexicon)


def by_lexicon(text: str, target: Target) -> list[Synonyms]:
    """Return the words that the index's lexicon lets match those of a text."""
    return lexicon_matches(target.lexicon.read(text), target.lexicon)


def _add_alternatives(
    words: QueryText, target: Target, alternatives: Callable[[str, Target], list[Synonyms]]
) -> None:
    clauses = [c for c in words.clauses if c.kind in _MATCHES and not c.is_phrase]
    for clause, fields, room in _widenable(clauses, words, target):
        found = alternatives(clause.text, target)
        if clause.is_loose:
            forms = [form for synonyms in found for form in synonyms.forms]
            _add(clause, {"should": any_of(forms[:room], fields, SYNONYM_BOOST)})
        else:
            limit = min(MAX_REWORDINGS, room // (2 * len(clause.text.split())))
            rewordings = [*islice(_rewordings(clause, found, fields), limit)]
            best = {"dis_max": {"queries": rewordings, "boost": SYNONYM_BOOST}}
            _add(clause, {"should": [best] if rewordings else []})


def forgive(words: QueryText, target: Target) -> None:
    """Let half of the words be enough, each as written, by a true synonym or with a typo."""
    model = target.stored.model
    for clause, fields, room in _widenable(words.clauses, words, target):
        query = read_query(clause.text, model)
        if not isinstance(query, Query):
            continue
        found = _alternatives(clause.text, target)
        by_word: list[Node] = []
        for row in (-query.weights).argsort(kind="stable").tolist():
            word = query.words[row]
            forms = [form for item in found if word in item.words for form in item.forms]
            # A word that several documents have is no typo, and another number is another thing.
            may_be_typo = query.terms[row] >= len(model.space.word_vectors) and word.isalpha()
            room -= 1 + len(forms) + (MAX_SPELLINGS if may_be_typo else 0)
            if room < 0 and by_word:
                break
            ways = [match(word, fields, operator="and"), *any_of(forms, fields, SYNONYM_BOOST)]
            if may_be_typo:
                ways.append(match(word, fields, boost=TYPO_BOOST, **_TYPOS))
            by_word.append({"dis_max": {"queries": ways}})
        _add(clause, {"should": by_word, "minimum_should_match": MAX_MISSING})


def _alternatives(text: str, target: Target) -> list[Synonyms]:
    """Return the other spellings and true synonyms of a text's words, as the lexicon allows."""
    model = target.stored.model
    query = read_query(text, model)
    found = []
    if isinstance(query, Query):
        found += respellings_as_synonyms(query, model)
        found += true_synonyms(query, model, target.schema.is_stemmed)
    return steered_synonyms(text, found, target.lexicon, model)


def _widenable(
    clauses: Sequence[TextClause], words: QueryText, target: Target
) -> Iterator[tuple[TextClause, Searched, int]]:
    """Yield the clauses to widen, each with its fields and the number of words that it may gain."""
    bare = [clause for clause in clauses if clause.is_bare][:MAX_WIDENED]
    for clause in bare:
        enriched = words.enriched_fields(clause).items()
        # In a field of n-grams, "auto" would find "automatic".
        if fields := [
            name + boost for name, boost in enriched if name not in target.schema.n_grams
        ]:
            width = max(len(fields), len(clause.fields))
            yield clause, {None: fields}, MAX_ADDED_TERMS // (len(bare) * width)


def _rewordings(clause: TextClause, found: list[Synonyms], fields: Searched) -> Iterator[Node]:
    """Yield the clause with synonyms for some of its words, those with the fewest changes first."""
    options = {k: v for k, v in clause.options.items() if k not in _NOT_REWORDED}
    options |= {"fields": clause.fields} if clause.fields else {}
    kind = "multi_match" if clause.kind == "match" else clause.kind
    for count in range(1, len(found) + 1):
        for changed in combinations(found, count):
            for forms in product(*(item.forms for item in changed)):
                text = clause.text
                for item, form in zip(changed, forms, strict=True):
                    written = r"\W+".join(map(re.escape, item.words))
                    plain = _SYNTAX.sub(" ", form.lower()) if "string" in kind else form
                    text = plain.join(re.split(rf"\b{written}\b", text))
                reworded = options | {"query": text}
                if len(text.split()) != len(clause.text.split()) and _AT_LEAST in options:
                    reworded[_AT_LEAST] = "100%"  # a share of other words might ask for less
                present = [match(form, fields, type="phrase") for form in forms]
                yield {"bool": {"must": {kind: reworded}, "filter": present}}


def _add(clause: TextClause, others: Node) -> None:
    """Turn a clause into a `bool` that matches by it or by the `bool` of the `others`."""
    if others["should"]:
        own = dict(clause.node)
        clause.node.clear()
        boosted = others | {"boost": clause.options.get("boost", 1)}
        clause.node["bool"] = {"should": [own, {"bool": boosted}]}
        if "_name" in clause.options:
            clause.node["bool"]["_name"] = clause.options["_name"]
