"""Fits a model and profiles texts in memory, with no cluster."""

from dataclasses import replace

from senserank.indexer.batch_size import batches
from senserank.indexer.encoder_choice import chosen_encoder
from senserank.indexer.language_choice import with_language
from senserank.indexer.texts import sample_of
from senserank.semantics.model import Model
from senserank.semantics.parameters import DEFAULTS, Parameters
from senserank.semantics.profiles import Profiles, Text, joined, profile_texts
from senserank.semantics.training import fit
from senserank.semantics.wordnet_compiler.loader import load_wordnet


def fit_and_profile(
    texts: list[Text], parameters: Parameters = DEFAULTS, encoder: str | None = None
) -> tuple[Model, Profiles]:
    """Fit a model to a sample of the texts, and return it with the profiles of all of them."""
    chosen = chosen_encoder(encoder)
    model = replace(
        fit(with_language(sample_of(texts)), load_wordnet(), parameters), encoder=chosen
    )
    groups = batches(texts, lambda text: text.size)
    return model, joined([profile_texts(batch, model, parameters.key_share) for batch in groups])
