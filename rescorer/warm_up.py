"""Scoring a made-up window, so that no search has to wait while compiled code is loaded."""

import numpy as np

from senserank.mappings import profile_codec
from senserank.rescorer.profile_pieces import join, split
from senserank.rescorer.score_merge import EngineScores, combine
from senserank.semantics.encoder import has_runtime
from senserank.semantics.model import Model
from senserank.semantics.profiles import Text, profile_texts
from senserank.semantics.ranking.queries import Query
from senserank.semantics.ranking.rankers import BLEND
from senserank.semantics.ranking.recent_queries import read_query
from senserank.semantics.ranking.window import Window

# Between them these have a hyphen, a name in pieces, another spelling, a typo and a long text.
_QUERY = "the river-bank node.js 16gb quuxify"
_TEXTS = (Text("The river-bank", "node.js has 16 GB"), Text("", "a river has a bank. " * 100))


def warm_up(model: Model) -> None:
    """Take a query and some texts through all the steps of a search that are compiled."""
    encoded = profile_codec.encode(profile_texts(_TEXTS, model, encodes=has_runtime()))
    documents, derived = join(split(profile_codec.decode(encoded, model)[0], model), model)
    if isinstance(query := read_query(_QUERY, model), Query):
        window, by_engine = Window(query, documents, model), np.ones(len(documents))
        window.derived, window.engine_scores = derived, by_engine
        combine(EngineScores(by_engine, by_engine, by_engine), BLEND.score(window, {}).scores)
