"""Reads a text, Markdown or HTML file as one document with a title and a text."""

import re
from html.parser import HTMLParser
from typing import Any

from senserank.semantics.analysis.markup import HIDDEN_TAGS, INLINE_TAGS, PARAGRAPH

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
MARKDOWN_SUFFIXES = (".md", ".markdown")
SUFFIXES = (".txt", ".text", *MARKDOWN_SUFFIXES, *HTML_SUFFIXES)

_FRONT_MATTER = re.compile(r"---\n.*?\n---\n", re.DOTALL)
_TITLE_KEY = re.compile(r"^title: *(\S.*)", re.MULTILINE | re.IGNORECASE)
_FENCE = re.compile(r"^(?:```|~~~)", re.MULTILINE)
_HEADING = re.compile(r"^#+[ \t]+(\S.*)|^(\S.*)\n=+[ \t]*$", re.MULTILINE)


def title_and_text(content: str, suffix: str) -> tuple[str, str]:
    """Return a file's title, which is empty if it states none, and its text."""
    if suffix in HTML_SUFFIXES:
        page = _Page()
        page.feed(content)
        page.close()
        title = " ".join("".join(page.title).split()) or page.heading
        return title, PARAGRAPH.join(page.blocks)
    if suffix in MARKDOWN_SUFFIXES:
        return _markdown_title(content), content
    return "", content


def _markdown_title(content: str) -> str:
    """Return the title in the front matter, or else the first heading before any code block."""
    front = _FRONT_MATTER.match(content)
    if front and (stated := _TITLE_KEY.search(front[0])):
        return stated[1].strip("\"' ")
    before_code = _FENCE.split(content[front.end() if front else 0 :], maxsplit=1)[0]
    heading = _HEADING.search(before_code)
    return (heading[1] or heading[2]).rstrip("# \t") if heading else ""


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
