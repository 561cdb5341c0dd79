"""One query and its candidates, with the tables that several signals share."""

from functools import cached_property

import numpy as np

from senserank.semantics.arrays import Floats, Ints
from senserank.semantics.encoder import has_runtime
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles
from senserank.semantics.ranking.derived import Derived, derive
from senserank.semantics.ranking.expansions import ExpansionMatches, find_matches
from senserank.semantics.ranking.neighbours import candidate_similarity, neighbour_weights
from senserank.semantics.ranking.occurrences import (
    Occurrences,
    Respelt,
    find_occurrences,
    find_respelt,
    words_in_order,
)
from senserank.semantics.ranking.queries import Query
from senserank.semantics.ranking.query_side import query_side
from senserank.semantics.ranking.titles import TitleMatches, match_titles
from senserank.semantics.ranking.wording import wording_loss
from senserank.semantics.similarity.comparison import Comparison

CORE = 100  # the first candidates set the scales and act as neighbours, however wide the window


class Window:
    """A query and the candidates to be ranked for it. Each table is computed on first use.

    `exact_matches` is 1 for a candidate that has the query as a name or code, 2 if it has it in a
    prominent (pwf) field, and otherwise 0.
    """

    def __init__(
        self, query: Query, documents: Profiles, model: Model, exact_matches: Ints | None = None
    ) -> None:
        if exact_matches is None:
            exact_matches = np.zeros(len(documents), np.int64)
        self.exact_matches = exact_matches
        self.query, self.documents, self.model = query, documents, model
        self.engine_scores: Floats | None = None  # for the user's words
        self.engine_trust = 1.0  # the share of their usual weight that those scores get
        self.size = len(documents)
        self.relative_lengths = documents.lengths / model.mean_length
        self.words = words_in_order(documents)

    @cached_property
    def derived(self) -> Derived:
        """What the profiles give without the query. A caller that has it may set it instead."""
        return derive(self.documents, self.model)

    @cached_property
    def matches(self) -> ExpansionMatches:
        """Which of the query's expansions each candidate has."""
        return find_matches(self.query.expansions, self.documents.table)

    @cached_property
    def respelt(self) -> Respelt:
        """Where the candidates have the query's words in another spelling."""
        return find_respelt(self.query, self.words)

    @cached_property
    def comparison(self) -> Comparison:
        """Each query term's best match in each candidate, and its part of TextSim."""
        found = self.matches, self.respelt
        return query_side(self.query, self.documents, *found, self.words, self.relative_lengths)

    @cached_property
    def occurrences(self) -> Occurrences:
        """Where and how often the candidates have the query's words."""
        return find_occurrences(self.matches, self.respelt, self.words, len(self.query.terms))

    @cached_property
    def wording_loss(self) -> Floats:
        """The share of its score that each candidate loses for a word in another meaning."""
        return wording_loss(self.query, self.words, self.occurrences, self.comparison.relevance)

    @cached_property
    def titles(self) -> TitleMatches:
        """How the candidates' titles match the query."""
        return match_titles(self.query, self.words, self.derived, self.occurrences, self.model)

    @cached_property
    def encoded_query(self) -> Floats | None:
        """The query's direction by the model's encoder, or None if that can't be used here."""
        if not (self.model.encoder.name and self.documents.encoded.any() and has_runtime()):
            return None
        return self.query.encoded_by(self.model.encoder)

    @cached_property
    def similarity(self) -> Floats:
        """How alike the candidates are, as candidate × core candidate."""
        return candidate_similarity(self.documents.table, self.derived, min(self.size, CORE))

    @cached_property
    def neighbours(self) -> Floats:
        """The weight of each candidate's neighbours, as candidate × core candidate."""
        return neighbour_weights(self.similarity)
