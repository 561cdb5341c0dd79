"""The text that a browser would show for HTML. Each pattern takes linear time."""

import html
import re

PARAGRAPH = "\n\n"  # between the fields and values of a text, and between blocks of HTML

HIDDEN_TAGS = frozenset(["script", "style", "template", "noscript", "svg"])
INLINE_TAGS = frozenset(
    "a abbr b bdi bdo cite code del dfn em font i ins kbd mark q s samp small span strong sub sup "  # noqa: SIM905
    "time tt u var wbr".split()
)

# "List<String>", "a < b > c" and a manual's "the <table> element" are no markup.
_SIGN_OF_MARKUP = re.compile(r"</[a-z][\w:-]*+>|<(?:br|hr|p|li)\s*+/?>|<\w++ [\w-]++=", re.I)
_TAG_OR_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)"
    rf"|<(?P<hidden>{'|'.join(sorted(HIDDEN_TAGS))})\b[^<>]*+(?<!/)>.*?(?:</(?P=hidden)\s*+>|\Z)"
    r"|<[/!?]?(?P<tag>[a-z][\w:-]*+)(?:[\s/][^<>]*+)?>",
    re.I | re.DOTALL,
)
_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_LINK_TARGET = re.compile(r"\]\((?:https?://|[./#])[^\s()\[]*+\)")  # of Markdown


def has_markup(text: str) -> bool:
    """Tell whether a text has HTML tags or entities."""
    return _has_tags(text) or ("&" in text and _ENTITY.search(text) is not None)


def without_markup(text: str) -> str:
    """Drop tags, scripts and the targets of links, and decode entities."""
    if _has_tags(text):
        text = _TAG_OR_HIDDEN.sub(_gap, text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return _LINK_TARGET.sub("]", text) if "](" in text else text


def _has_tags(text: str) -> bool:
    return "<" in text and _SIGN_OF_MARKUP.search(text) is not None


def _gap(found: re.Match[str]) -> str:
    """Return what stands between the words on both sides of a tag."""
    tag = (found["tag"] or "").lower()
    if tag in ("a", "span", "br"):  # these often follow each other with no space between
        return " "
    return "" if tag in INLINE_TAGS else PARAGRAPH
