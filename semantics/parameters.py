"""The papers' parameters."""

import math
import os
from dataclasses import dataclass, fields

from senserank.semantics.errors import InputError

SIGMA = 0.7  # the relevance from which a term counts towards wf
KEY_SHARE = 0.3  # the share of a text's senses that paper A keeps as key senses
SMOOTHING = 0.01  # paper B's α
MAX_RANK = 256

_FEATURE_SELECTION = ("training", "label_field", "features")
_USED_BY = {
    "paper-a": ("sigma", "key_share"),
    "paper-b": ("sigma", "rank", "smoothing"),
    "paper-c": ("hownet", "alpha", "betas", *_FEATURE_SELECTION),
    "vsm": _FEATURE_SELECTION,
    "gvsm": _FEATURE_SELECTION,
}


@dataclass(frozen=True)
class Parameters:
    """The settings of the papers' measures. A value out of range raises an `InputError`."""

    sigma: float = SIGMA
    key_share: float = KEY_SHARE
    rank: int | None = None  # default: the turning point
    smoothing: float = SMOOTHING
    hownet: str | os.PathLike[str] | None = None  # the path of your copy of HowNet
    alpha: float = 1.6  # paper C's α: the higher, the more alike two distant sememes are
    betas: tuple[float, ...] = (0.5, 0.2, 0.17, 0.13)  # the weights of a definition's parts
    training: str | os.PathLike[str] | None = None  # labelled documents, to select features by
    label_field: str = "label"
    features: int = 10_000  # how many words to select

    def __post_init__(self) -> None:
        are_betas = len(self.betas) == 4 and all(0 <= beta < math.inf for beta in self.betas)
        for name, is_right, rule in (
            ("sigma", 0 <= self.sigma <= 1, "from 0 to 1"),
            ("key_share", 0 < self.key_share <= 1, "above 0 and at most 1"),
            ("rank", self.rank is None or 1 <= self.rank <= MAX_RANK, f"from 1 to {MAX_RANK}"),
            ("smoothing", 0 <= self.smoothing < 1, "at least 0 and below 1"),
            ("alpha", 0 < self.alpha < math.inf, "above 0"),
            ("betas", are_betas, "four numbers of 0 or more"),
            ("features", self.features >= 1, "at least 1"),
        ):
            if not is_right:
                raise InputError(f"{_option(name)} is {getattr(self, name)}; it must be {rule}")

    def check_for(self, measure: str | None) -> None:
        """Raise an `InputError` if the measure ignores a changed parameter or lacks one."""
        used = _USED_BY.get(str(measure).removesuffix("-aligned"), ())
        changed = [item.name for item in fields(self) if getattr(self, item.name) != item.default]
        for name in changed:
            if name not in used:
                users = " or ".join(key for key, names in _USED_BY.items() if name in names)
                raise InputError(f"{_option(name)} is a parameter of --measure {users}")
            if name in _FEATURE_SELECTION and self.training is None:
                raise InputError(f"{_option(name)} needs labelled documents: --training FILE")
        if measure == "paper-c" and self.hownet is None:
            raise InputError("paper-c needs your copy of HowNet: --hownet PATH")


DEFAULTS = Parameters()


def _option(name: str) -> str:
    """Return the command-line option for a parameter."""
    return f"--{name.replace('_', '-')}"
