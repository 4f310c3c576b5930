"""Markdown as rich text that is safe to show: HTML stays text, and nothing is ever loaded."""

from collections.abc import Sequence
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextCharFormat, QTextCursor, QTextDocument

from .theme import mono_family, theme
from .widgets import TextView, tooltip

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

LINK_SCHEMES = ("http", "https", "mailto")
_STYLE = """
p, li {{ line-height: 130%; }}
p {{ margin: 10px 0 0 0; }}
ul, ol {{ margin: 6px 0 0 26px; -qt-list-indent: 0; }}
li {{ margin-top: 2px; }}
li p {{ margin-top: 2px; }}
h1, h2, h3, h4, h5, h6 {{ margin: 16px 0 4px 0; font-weight: 600; }}
h1 {{ font-size: x-large; }}
h2 {{ font-size: large; }}
h3, h4, h5, h6 {{ font-size: medium; }}
a {{ color: {c.accent_text}; }}
code, pre {{ font-family: "{mono}"; font-size: {small}pt; }}
code {{ background-color: {c.sunken}; }}
pre {{ white-space: pre-wrap; margin: 0; }}
blockquote {{ color: {c.muted}; margin: 0 0 0 18px; }}
hr {{ background-color: {c.border}; }}
table {{ border-collapse: collapse; margin: 10px 0 0 0; }}
th, td {{ padding: 6px 18px 6px 0; border-bottom: 1px solid {c.border}; }}
th {{ color: {c.muted}; font-weight: 600; }}
td.code {{ background-color: {c.sunken}; padding: 10px 12px; border: none; }}
"""


def is_safe_link(address: str) -> bool:
    return QUrl(address).scheme() in LINK_SCHEMES


def open_link(url: QUrl) -> None:
    if url.scheme() in LINK_SCHEMES:
        QDesktopServices.openUrl(url)


def to_html(text: str) -> str:
    rendered: str = _parser().render(text)
    return rendered.rstrip()


def style_sheet() -> str:
    """For a `QTextDocument` that shows `to_html`, in the current theme."""
    small = QTextDocument().defaultFont().pointSizeF() * 0.9
    return _STYLE.format(c=theme().colours, mono=mono_family(), small=small)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default", {"breaks": True, "maxNesting": 20})
    parser.validateLink = is_safe_link  # type: ignore[method-assign,assignment]
    parser.add_render_rule("image", _image)
    parser.add_render_rule("fence", _code)
    parser.add_render_rule("code_block", _code)
    parser.add_render_rule("th_open", _cell)
    parser.add_render_rule("td_open", _cell)
    return parser


def _image(_renderer: Any, tokens: Sequence["Token"], index: int, *_: Any) -> str:
    """Loading a picture would tell its host about the reader, so it becomes a link."""
    token = tokens[index]
    return f'<a href="{escape(str(token.attrs["src"]))}">{escape(token.content or "Image")}</a>'


def _code(_renderer: Any, tokens: Sequence["Token"], index: int, *_: Any) -> str:
    code = escape(tokens[index].content.rstrip("\n"))
    return f'<table width="100%"><tr><td class="code"><pre>{code}</pre></td></tr></table>'


def _cell(_renderer: Any, tokens: Sequence["Token"], index: int, *_: Any) -> str:
    """Qt draws no border on a cell that has a style of its own."""
    side = str(tokens[index].attrs.get("style", "left")).removeprefix("text-align:")
    return f'<{tokens[index].tag} align="{side}">'


class MarkdownView(TextView):
    """As tall as its text; put it in a scroll area. A link opens on a click, and shows its address first."""

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.anchorClicked.connect(open_link)
        self.highlighted.connect(self._show_address)
        theme().changed.connect(self._render)
        self.set_markdown(text)

    def set_markdown(self, text: str, heard: int | None = None) -> None:
        """What follows the first `heard` characters of the source is greyed."""
        self.markdown = text
        self._heard = heard
        self._render()

    def _show_address(self, url: QUrl) -> None:
        self.setToolTip(tooltip(url.toString()))

    def _render(self) -> None:
        self.document().setDefaultStyleSheet(style_sheet())
        html = to_html(self.markdown)
        self.setHtml(html)
        if "<a href" in html:  # Tab then visits its links
            self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        cursor = QTextCursor(self.document())
        first = cursor.blockFormat()
        first.setTopMargin(0)
        cursor.setBlockFormat(first)
        if self._heard is not None:
            grey = QTextCharFormat()
            grey.setForeground(theme().colour("faint"))
            cursor.setPosition(self._position_after(self.markdown[: self._heard]))
            cursor.movePosition(QTextCursor.MoveOperation.End, QTextCursor.MoveMode.KeepAnchor)
            cursor.mergeCharFormat(grey)

    def _position_after(self, source: str) -> int:
        """Markup cut in the middle shows as punctuation, so only letters and digits are counted."""
        start = QTextDocument()
        start.setHtml(to_html(source))
        wanted = sum(letter.isalnum() for letter in start.toRawText())
        position = 0
        for letter in self.document().toRawText():
            if letter.isalnum() and (wanted := wanted - 1) < 0:
                break
            position += 2 if ord(letter) > 0xFFFF else 1  # Qt counts UTF-16 units
        return position
