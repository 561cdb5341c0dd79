"""Settling which encoder, if any, a model gets."""

from senserank.semantics.encoder import Encoder, check_runtime
from senserank.semantics.model import Model

NONE = "none"  # as an option, it takes an encoder away


def chosen_encoder(option: str | None, model: Model | None = None) -> Encoder:
    """Return the encoder that the user has chosen, now or for an earlier model."""
    if model and not changes_encoder(option, model):
        if model.encoder.name:
            check_runtime()
        return model.encoder
    return Encoder.none() if option in (None, NONE) else Encoder.named(str(option))


def changes_encoder(option: str | None, model: Model) -> bool:
    """Whether the option asks for another encoder than the model has."""
    return option is not None and option != (model.encoder.name or NONE)
