"""The languages, and all that analysis needs to know about each."""

import re
import threading
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from Stemmer import Stemmer

from senserank.semantics.analysis import chinese, english
from senserank.semantics.analysis.folding import fold_letters
from senserank.semantics.errors import InputError

PREFIX_LETTERS = 6  # of a word are its stem, in a language that has no stemmer

_ELISION = re.compile(r"^\w{0,5}?(?:\b[bcdjlmnst]|qu|ll|un)'(?=\w\w)")  # l'eau, dell'arte
_JAPANESE_PARTICLE = re.compile("[ぁ-ゖ]{1,3}")  # or an ending, or a question word
_CODE = re.compile(r"[\d_.+#]")  # a word with one of these has no ending
_DOTLESS_I = str.maketrans("Iİ", "ıi")
_stemmers = threading.local()  # one can't be shared between threads


@dataclass(frozen=True)
class Language:
    """How the texts of one language are read."""

    name: str
    codes: tuple[str, ...]  # ISO 639; the first is its own, and the rest are read as it
    stemmer: str = ""  # Snowball's name for it
    analyzer: str = "standard"  # the engine's
    negators: tuple[str, ...] = ()  # words that deny the next word; folded
    elides: bool = False  # an apostrophe joins an article to its word
    # Words end only where the engine's standard tokenizer ends them, and nothing is made of case,
    # symbols or markup. WordNet is compiled like that, and so were the models of analysis 1.
    is_plain: bool = False

    @cached_property
    def is_english(self) -> bool:
        """Whether WordNet has its words, so that they get senses."""
        return self.codes[:1] == ("en",)

    @property
    def stop_words(self) -> frozenset[str]:
        """The folded words that profiles leave out."""
        if self.is_english or self is CHINESE:
            return _STOP_WORDS
        return frozenset()

    def is_small(self, spelling: str) -> bool:
        """Whether a word says little although profiles keep it, so that a query weighs it less."""
        word = spelling.lower()
        return word in self._small_words or _JAPANESE_PARTICLE.fullmatch(word) is not None

    @cached_property
    def _small_words(self) -> frozenset[str]:
        if self.stop_words or not self.codes:
            return frozenset()
        from stopwordsiso import stopwords

        listed = stopwords(self.codes)
        return frozenset(word for word in listed if fold_letters(word) not in self.negators)

    def stems(self, spellings: list[str]) -> list[str]:
        """Return the stem of each word, in lower case."""
        words = [self._lowered(spelling) for spelling in spellings]
        if not self.stemmer:  # its accents may be all that tells its words apart, as in Vietnamese
            return [word if _CODE.search(word) else word[:PREFIX_LETTERS] for word in words]
        return list(map(fold_letters, stemmed(words, self.stemmer)))

    def _lowered(self, spelling: str) -> str:
        """Return a word as its stemmer wants it: in lower case, with its accents."""
        word = unicodedata.normalize("NFKC", spelling).replace("’", "'")
        if self.stemmer == "turkish":  # a name's suffixes follow an apostrophe
            return word.translate(_DOTLESS_I).lower().partition("'")[0]
        word = word.lower().removesuffix("'s")
        return _ELISION.sub("", word) if self.elides and "'" in word else word


def stemmed(words: list[str], algorithm: str) -> list[str]:
    """Stem words by one of Snowball's algorithms."""
    own = vars(_stemmers)
    if algorithm not in own:
        own[algorithm] = Stemmer(algorithm, 0)
    return own[algorithm].stemWords(words)


def _stemmed(name: str, codes: str, negators: str = "", elides: bool = False) -> Language:
    """Describe a language that Snowball and the engine both know by this name."""
    return Language(name, tuple(codes.split()), name, name, tuple(negators.split()), elides)


_STOP_WORDS = english.STOP_WORDS | frozenset(chinese.STOP_WORDS)

# Porter's algorithm is frozen, and WordNet's tables are compiled with it.
ENGLISH = Language("english", ("en", "pcm"), "porter", "english", english.NEGATORS)
PLAIN_ENGLISH = Language("english", ("en",), "porter", "english", is_plain=True)
# Porter leaves these scripts alone, and stems the English words among them.
CHINESE = Language("chinese", ("zh", "wuu", "yue"), "porter", "cjk", ("不", "没", "没有", "无"))
OTHER = Language("other", ())

_ALL = (
    _stemmed("arabic", "ar ary arz", "لا بدون دون ليس"),
    _stemmed("armenian", "hy", "ոչ առանց"),
    _stemmed("basque", "eu", "ez"),
    Language("bengali", ("bn",), analyzer="bengali"),
    Language("bulgarian", ("bg",), analyzer="bulgarian", negators=("не", "без")),
    _stemmed("catalan", "ca", "no sense", elides=True),
    CHINESE,
    _stemmed("czech", "cs", "ne bez"),
    _stemmed("danish", "da", "ikke ingen uden"),
    _stemmed("dutch", "nl", "niet geen zonder"),
    ENGLISH,
    _stemmed("estonian", "et", "ei ilma"),
    _stemmed("finnish", "fi", "ei ilman"),
    _stemmed("french", "fr", "non pas sans aucun aucune", elides=True),
    Language("galician", ("gl",), analyzer="galician", negators=("non", "sen")),
    _stemmed("german", "de", "nicht kein keine keinen ohne"),
    _stemmed("greek", "el", "δεν χωρισ"),
    _stemmed("hindi", "hi", "नहीं"),
    _stemmed("hungarian", "hu", "nem"),
    _stemmed("indonesian", "id ms", "tidak bukan tanpa"),
    _stemmed("irish", "ga", "gan", elides=True),
    _stemmed("italian", "it", "non senza", elides=True),
    Language("japanese", ("ja",), "porter", "cjk"),
    Language("korean", ("ko",), "porter", "cjk"),
    Language("latvian", ("lv",), analyzer="latvian", negators=("ne", "bez")),
    _stemmed("lithuanian", "lt", "ne be"),
    Language("nepali", ("ne",), "nepali"),
    _stemmed("norwegian", "no nb nn", "ikke ingen uten"),
    _stemmed("persian", "fa", "بدون"),
    Language("polish", ("pl",), "polish", negators=("nie", "bez")),
    _stemmed("portuguese", "pt", "nao sem"),
    _stemmed("romanian", "ro", "nu fara"),
    _stemmed("russian", "ru", "не нет без"),
    Language("serbian", ("sr", "hr", "bs"), "serbian", negators=("ne", "bez", "не", "без")),
    _stemmed("spanish", "es", "no sin"),
    _stemmed("swedish", "sv", "inte ingen utan"),
    Language("tamil", ("ta",), "tamil"),
    Language("thai", ("th",), "porter", "thai", ("ไม่",)),
    _stemmed("turkish", "tr"),
    OTHER,
)
LANGUAGES = {language.name: language for language in _ALL}
BY_CODE = {code: language for language in _ALL for code in language.codes}
# All the words that analysis looks for by name. One pass over a batch finds them.
LISTED_WORDS = english.LISTED_WORDS.union(*(language.negators for language in _ALL))


def language_named(name: str) -> Language:
    """Look a language up by its English name or ISO 639 code. Raises InputError."""
    key = str(name).strip().lower()
    if language := LANGUAGES.get(key) or BY_CODE.get(key.replace("_", "-").partition("-")[0]):
        return language
    raise InputError(f"there is no language {name!r}; choose from {', '.join(LANGUAGES)}")
