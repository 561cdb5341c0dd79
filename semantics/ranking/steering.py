"""A query as the index's synonyms and its lexicon want it read."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from senserank.semantics.arrays import Ints, unit_rows
from senserank.semantics.feature_names import sense_at
from senserank.semantics.model import Model
from senserank.semantics.profiles import sense_vectors
from senserank.semantics.ranking.expansions import Via
from senserank.semantics.ranking.index_lexicon import (
    IndexLexicon,
    Phrase,
    cut_at,
    found_in,
    phrases_of,
)
from senserank.semantics.ranking.index_synonyms import Stretch, with_index_synonyms
from senserank.semantics.ranking.queries import Barred, Query
from senserank.semantics.ranking.query_wording import with_stranger
from senserank.semantics.ranking.recent_queries import read_query
from senserank.semantics.ranking.synonyms import Synonyms, sure_forms

MAX_WAYS = 12  # to write one part of a query


def steered(
    typed: Query, stretches: Sequence[Stretch], lexicon: IndexLexicon, model: Model
) -> Query:
    """Apply the `stretches` that the index's analyzer has found, and then the lexicon."""
    if not (stretches or lexicon.matches or lexicon.senses or lexicon.never):
        return typed
    text, notes = lexicon.read(typed.text.body), []
    if found_in(text, lexicon.matches) or (stretches and found_in(text, lexicon.never)):
        stretches = _stretches_of(text, stretches, lexicon)
    query = with_index_synonyms(typed, stretches, model) if stretches else typed
    query = query if query is typed else replace(query, synonyms=typed.synonyms)
    if not text.key:
        return query
    for item in lexicon_matches(text, lexicon):
        notes.append(f"{' '.join(item.words)} matches {', '.join(item.forms)}")
    for phrase in found_in(text, lexicon.senses):
        sense = lexicon.senses[phrase.key]
        query = _with_sense(query, _rows_of(phrase, query), sense, model)
        named = None if sense is None else sense_at(sense, model.wordnet.senses)
        meaning = f"the sense {named.id}: {named.definition}" if named else "no sense"
        notes.append(f"{phrase.text} has {meaning}")
    for phrase in found_in(text, lexicon.never):
        for other in lexicon.never[phrase.key]:
            if not found_in(text, {other.key}):  # else the user asks for both
                query = _without_matches(query, phrase, other, model)
                notes.append(f"{phrase.text} never matches {other.text}")
    return replace(query, lexicon_notes=list(dict.fromkeys(notes)))


def lexicon_matches(text: Phrase, lexicon: IndexLexicon) -> list[Synonyms]:
    """Return each phrase of a text that the lexicon lets other words match, with those."""
    found = (
        Synonyms(
            phrase.words,
            [way for way, own in lexicon.matches[phrase.key].items() if own.key != phrase.key],
        )
        for phrase in found_in(text, lexicon.matches)
    )
    return [item for item in found if item.forms]


def steered_synonyms(
    text: str, found: list[Synonyms], lexicon: IndexLexicon, model: Model
) -> list[Synonyms]:
    """Correct the synonyms that were `found` for a text's words, and add the lexicon's own."""
    read = lexicon.read(text)
    if not read.key:
        return found
    for phrase in found_in(read, lexicon.senses):
        found = [item for item in found if set(item.words).isdisjoint(phrase.words)]
        if (sense := lexicon.senses[phrase.key]) is not None:
            found.append(Synonyms(phrase.words, sure_forms(sense, phrase.words, model)))
    forms: dict[tuple[str, ...], dict[str, None]] = {}
    for item in (*lexicon_matches(read, lexicon), *found):
        own, *others = phrases_of([" ".join(item.words), *item.forms], model)
        pairs = zip(item.forms, others, strict=True)
        allowed = [form for form, other in pairs if not lexicon.bars(own.key, other.key)]
        forms.setdefault(tuple(item.words), {}).update(dict.fromkeys(allowed))
    return [Synonyms(list(words), list(own)) for words, own in forms.items() if own]


def _stretches_of(text: Phrase, given: Sequence[Stretch], lexicon: IndexLexicon) -> list[Stretch]:
    """Cut a text anew, by the lexicon's groups and the synonyms that the analyzer has `given`."""
    groups = {phrase.key: lexicon.matches[phrase.key] for phrase in found_in(text, lexicon.matches)}
    for ways in (ways for ways in given if len(ways) > 1):
        phrases = {way: lexicon.read(way) for way in ways}
        for key in (phrase.key for phrase in phrases.values()):
            allowed = {way: own for way, own in phrases.items() if not lexicon.bars(key, own.key)}
            groups[key] = groups.get(key, {}) | allowed
    return [
        [*groups[part.key]][: 2 * MAX_WAYS] if has_ways else [part.text]
        for part, has_ways in cut_at(text, groups)
    ]


def _rows_of(phrase: Phrase, query: Query) -> Ints:
    """Return the query's terms that stand for a phrase's words."""
    features, rows = query.own_words
    return np.unique(rows[np.isin(features, phrase.terms)])


def _with_sense(query: Query, rows: Ints, sense: int | None, model: Model) -> Query:
    """Give some terms one sense, or none, in place of all that is generally known of them."""
    old, table = query.expansions, query.profile.table
    is_own = np.isin(old.rows, rows)
    is_sense = is_own & (old.via == Via.SENSE)
    is_chosen = np.isin(table.features, old.features[is_sense])
    directions, features = query.word_directions.copy(), table.features
    # Other senses stay at odds of 0, so that the word in one of them counts for less.
    expansions = old._replace(strengths=np.where(is_sense, 0, old.strengths))
    is_dropped = is_own & (old.via == Via.SIMILAR)
    if sense is None:
        expansions = expansions.where(~(is_dropped | is_sense))
        table, directions[rows] = replace(table, counts=table.counts * ~is_chosen), 0
    else:
        feature = model.vocabulary.first_sense + sense
        expansions = expansions.where(~is_dropped).with_added(
            rows, np.full(len(rows), feature), Via.SENSE, np.ones(len(rows))
        )
        table = replace(table, features=np.where(is_chosen, feature, features))
        named = sense_at(sense, model.wordnet.senses)
        meaning = read_query(f"{named.synonyms}: {named.definition}", model)
        directions[rows] = meaning.gist if isinstance(meaning, Query) else 0
    gist = unit_rows(np.sqrt([query.counts * query.weights], dtype="f4") @ directions)[0]
    return replace(
        query,
        expansions=expansions,
        word_directions=directions,
        gist=gist,
        profile=replace(query.profile, table=table),
        sense_vector=sense_vectors(table, model)[0],
    )


def _without_matches(query: Query, phrase: Phrase, other: Phrase, model: Model) -> Query:
    """Keep a phrase of the query from being matched by the words of an `other` one."""
    wording = query.wording
    for term, (_, lemma) in zip(other.terms, other.key, strict=True):
        if term in phrase.terms and all(lemma != own for _, own in phrase.key):
            wording = with_stranger(wording, term, lemma, model)  # they have one stem
    rows, old = _rows_of(phrase, query), query.expansions
    terms = np.setdiff1d([term for term in other.terms if term >= 0], query.own_words[0])
    barred = Barred(
        np.append(query.barred.rows, rows.repeat(len(terms))),
        np.append(query.barred.terms, np.tile(terms, len(rows))).astype(np.int64),
    )
    expansions = old.where(~(np.isin(old.rows, rows) & np.isin(old.features, terms)))
    return replace(query, expansions=expansions, barred=barred, wording=wording)
