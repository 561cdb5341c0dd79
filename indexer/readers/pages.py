"""Reads a text, Markdown, reStructuredText or HTML file as one document with a title and a text."""

import re
from html.parser import HTMLParser
from typing import Any

from senserank.semantics.analysis.markup import HIDDEN_TAGS, INLINE_TAGS, PARAGRAPH

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
MARKDOWN_SUFFIXES = (".md", ".markdown")
RST_SUFFIXES = (".rst", ".rest")
SUFFIXES = (".txt", ".text", *MARKDOWN_SUFFIXES, *RST_SUFFIXES, *HTML_SUFFIXES)

# YAML or TOML. Its first key tells it from text between two horizontal rules.
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n"
    r"((?:(?:#.*)?\n)*+[\w\"'-]++ *[:=](?s:.*?)\n|)"
    r"(?:\1|\.\.\.)[ \t]*(?:\n+|\Z)"
)
_TITLE_KEY = re.compile(r"^title *[:=] *(\S.*)", re.MULTILINE | re.IGNORECASE)
_FENCE = re.compile(r"^(?:```|~~~)", re.MULTILINE)
_HEADING = re.compile(r"^#+[ \t]+(\S.*)|^(\S.*)\n=+[ \t]*$", re.MULTILINE)
_RST_HEADING = re.compile(r"^(.*\n)([=~^#*+`'\"-])\2{2,}[ \t]*$", re.MULTILINE)


def fields_of(content: str, suffix: str) -> dict[str, str]:
    """Return a file's title, which is empty if it states none, its text and any front matter."""
    if suffix in HTML_SUFFIXES:
        page = _Page()
        page.feed(content)
        page.close()
        title = " ".join("".join(page.title).split()) or page.heading
        return {"title": title, "text": PARAGRAPH.join(page.blocks)}
    if suffix in MARKDOWN_SUFFIXES:
        return _markdown_fields(content)
    underlined = _RST_HEADING.finditer(content) if suffix in RST_SUFFIXES else ()
    return {
        "title": next(filter(None, (line[1].strip() for line in underlined)), ""),
        "text": content,
    }


def _markdown_fields(content: str) -> dict[str, str]:
    """Take the title from the front matter, or else from the first heading before any code."""
    front = _FRONT_MATTER.match(content)
    matter, text = (front[2], content[front.end() :]) if front else ("", content)
    if stated := _TITLE_KEY.search(matter):
        title = stated[1].strip("\"' ")
    else:
        heading = _HEADING.search(_FENCE.split(text, maxsplit=1)[0])
        title = (heading[1] or heading[2]).rstrip("# \t") if heading else ""
    return {"title": title, "text": text} | ({"front_matter": matter} if matter else {})


class _Page(HTMLParser):
    """Collects an HTML page's title, its first heading, and the text that a browser would show."""

    def __init__(self) -> None:
        super().__init__()
        self.title: list[str] = []
        self.heading = ""
        self.blocks: list[str] = []
        self._pieces: list[str] = []
        self._inside = ""  # the open title or hidden element, if any

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        if not self._inside and (tag in HIDDEN_TAGS or tag == "title"):
            self._inside = tag
        self._end_block(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag == self._inside:
            self._inside = ""
        if (text := self._end_block(tag)) and tag in ("h1", "h2", "h3"):
            self.heading = self.heading or text

    def handle_data(self, data: str) -> None:
        if self._inside == "title":
            self.title.append(data)
        elif not self._inside:
            self._pieces.append(data)

    def close(self) -> None:
        super().close()
        self._end_block("")

    def _end_block(self, tag: str) -> str:
        """End the current paragraph, unless `tag` is inline, and return the paragraph's text."""
        if tag in INLINE_TAGS:
            return ""
        text, self._pieces = " ".join("".join(self._pieces).split()), []
        if text:
            self.blocks.append(text)
        return text
