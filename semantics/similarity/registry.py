"""The measures between documents, by name."""

from functools import cached_property

from senserank.semantics.errors import check_choice
from senserank.semantics.hownet.files import read_hownet
from senserank.semantics.hownet.space import SememeSpace
from senserank.semantics.model import Model
from senserank.semantics.parameters import Parameters
from senserank.semantics.profiles import Profiles, profile_texts, words_of
from senserank.semantics.similarity import DOCUMENT_MEASURES
from senserank.semantics.similarity.blend import DocumentBlend
from senserank.semantics.similarity.cosines import Gvsm, PaperC, TfIdf, WordSim
from senserank.semantics.similarity.feature_selection import Training, selected_features
from senserank.semantics.similarity.measure import Measure, Setting
from senserank.semantics.similarity.textsim import AlignedPaperA, AlignedPaperB, PaperA, PaperB
from senserank.semantics.similarity.word_knowledge import WordLookup

_KINDS: dict[str, type[Measure]] = {
    "blend": DocumentBlend,
    "paper-a": PaperA,
    "paper-a-aligned": AlignedPaperA,
    "paper-b": PaperB,
    "paper-b-aligned": AlignedPaperB,
    "paper-c": PaperC,
    "tfidf": TfIdf,
    "wordsim": WordSim,
    "vsm": TfIdf,
    "gvsm": Gvsm,
}


class ChosenMeasure:
    """A measure with its parameters and what they name, ready for any model and texts."""

    def __init__(self, name: str, parameters: Parameters, training: Training | None = None) -> None:
        check_choice("measure", name, DOCUMENT_MEASURES)
        parameters.check_for(name)
        self.name, self.parameters, self._training = name, parameters, training
        self._hownet = None if parameters.hownet is None else read_hownet(parameters.hownet)
        self._trained: Setting | None = None
        self._words: WordLookup | None = None

    def between(
        self, left: Profiles, right: Profiles, reference: Profiles, model: Model
    ) -> Measure:
        """Set the measure up to compare the left texts with the right ones.

        `reference` stands for the collection, unless there are training documents.
        """
        if (lookup := self._words) is None or lookup.model is not model:
            lookup = self._words = WordLookup(model)
        if self._training is None:
            setting = Setting(model, lookup, self.parameters, reference, None, self.sememes)
        elif (trained := self._trained) is not None and trained.model is model:
            setting = trained
        else:
            profiles = profile_texts(self._training.texts, model)
            words = words_of(profiles, model)
            selected = selected_features(words, self._training.labels, self.parameters.features)
            setting = Setting(model, lookup, self.parameters, profiles, selected, self.sememes)
            self._trained = setting
        return _KINDS[self.name](left, right, setting)

    @cached_property
    def sememes(self) -> SememeSpace | None:
        """The sememe space of the user's HowNet, if one was given."""
        if self._hownet is None:
            return None
        return SememeSpace(self._hownet, self.parameters.alpha, self.parameters.betas)
