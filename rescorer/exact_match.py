"""Which candidates have a name or code as the query spells it."""

from collections.abc import Sequence

import numpy as np
import regex

from senserank.semantics.analysis.tokenizer import fold
from senserank.semantics.arrays import Ints
from senserank.semantics.profiles import Text

MAX_SPELLINGS_READ = 20  # documents fetched for one query

_WORD = r"[\p{L}\p{M}\p{N}--\p{Han}]"
_PARTS = regex.compile(rf"{_WORD}+(?:[+#]+(?!{_WORD}))?|\p{{Han}}", regex.VERSION1)


def spelled_as_asked(name: str, texts: Sequence[Text]) -> Ints:
    """Return 2 for each text that has the name in a pwf field, 1 if elsewhere, else 0.

    The name must stand whole: "RT-900-B" is no "RT-900", nor is "Adams" "Adam".
    """
    parts = r"[\W_]*".join(map(regex.escape, _PARTS.findall(fold(name))))
    has_name = regex.compile(rf"(?<!{_WORD}-?){parts}(?!-?{_WORD}|\+\+|#)", regex.VERSION1).search
    return np.array([2 if has_name(fold(a)) else int(bool(has_name(fold(b)))) for a, b in texts])
