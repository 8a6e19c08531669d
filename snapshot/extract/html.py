"""Split a web page or a filing into its article and everything else."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from snapshot.extract.article import article_indexes
from snapshot.extract.blocks import Block, Outline, outline_of
from snapshot.extract.dates import published_at
from snapshot.extract.metadata import Metadata, read_metadata
from snapshot.extract.nesting import check_nesting
from snapshot.extract.result import Extracted

_EDGAR_WRAPPER = re.compile(r"\s{0,99}<DOCUMENT>.{0,2000}?<TEXT>", re.S | re.I)
# XHTML may close these in the opening tag; to an HTML parser they would swallow the page.
_SELF_CLOSED = re.compile(r"<(?:title|script|iframe|textarea|style|div)\b[^<>]{0,500}+(?<=/)>")
_EMPTY_SHELL_CHARS = 200
_PLACEHOLDER_TITLE = re.compile(
    r"(?:document|untitled(?: document)?|ex(?:hibit)?[\s\d.-]*|\S+\.html?|\d+-[a-z](?:/a)?|)", re.I
)


def extract_html(markup: str) -> Extracted:
    if wrapper := _EDGAR_WRAPPER.match(markup):
        markup = markup[wrapper.end() :]
    if "<?xml" in markup[:200]:
        markup = _SELF_CLOSED.sub("", markup)
    check_nesting(markup)
    tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)
    outline = outline_of(tree.root) if tree.root else Outline()
    metadata = read_metadata(tree)
    chosen = article_indexes(outline, markup)
    article = [outline.blocks[index] for index in chosen]
    title = _title(metadata, article)
    shown_chars = sum(len(block.text) for block in article)
    if shown_chars < _EMPTY_SHELL_CHARS < sum(map(len, metadata.article_body)):
        # Scripts would have filled the page in; the story is there for search engines.
        chosen, article = [], [Block(line, "p") for line in metadata.article_body]
    # Failing that, such a page has only its title and descriptions to offer.
    text = "\n\n".join(block.text for block in article) or title
    text = text or next(iter(filter(None, metadata.lines)), "")
    rest = [outline.blocks[i].text for i in sorted(set(range(len(outline.blocks))) - set(chosen))]
    shown = {title, "", *(block.text for block in article)}
    lines = [*rest, *(line for line in dict.fromkeys(metadata.lines) if line not in shown)]
    if metadata.title not in shown and not _PLACEHOLDER_TITLE.fullmatch(metadata.title):
        lines.append(metadata.title)
    dates = tuple(dict.fromkeys(metadata.dates))
    return Extracted(title, text, "\n".join(lines), published_at(dates), dates)


def _title(metadata: Metadata, article: list[Block]) -> str:
    headline = next((block.text for block in article if block.tag == "h1"), "")
    titles = (metadata.title, metadata.social_title, headline)
    return next((title for title in titles if not _PLACEHOLDER_TITLE.fullmatch(title)), "")
