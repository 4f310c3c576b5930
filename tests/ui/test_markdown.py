import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices, QTextCursor
from PySide6.QtTest import QTest

from tests.support.qt import pump
from voicebox_desktop.ui.markdown import MarkdownView
from voicebox_desktop.ui.theme import theme


def formats(view):
    cursor = QTextCursor(view.document())
    while cursor.movePosition(QTextCursor.MoveOperation.NextCharacter, QTextCursor.MoveMode.KeepAnchor):
        yield cursor.selectedText(), cursor.charFormat()
        cursor.clearSelection()


def greyed(view):
    return "".join(
        text for text, look in formats(view) if look.foreground().color() == theme().colour("faint")
    )


@pytest.mark.parametrize(
    "text",
    [
        "![a](https://example.com/a.png)",
        "![a](file:///a.png) ![b](a.png) ![c](data:image/png;base64,AAAA)",
        '<img src="a.png"><table background="a.png"><tr><td>x</td></tr></table>',
        '```"><img src="a.png">\n</pre><img src="a.png">\n```',
        '![<img src="a.png">](https://example.com/"><img/src="a.png">)',
    ],
)
def test_no_picture_is_ever_loaded(qt, text):
    view = MarkdownView(text)
    kinds = view.document().allFormats()
    assert not any(
        kind.isImageFormat() or kind.hasProperty(kind.Property.BackgroundImageUrl) for kind in kinds
    )


def test_only_web_and_mail_addresses_become_links(qt):
    addresses = ["https://a.example", "mailto:a@a.example", "file:///a", "javascript:a()", "a.sh", "ssh://a"]
    view = MarkdownView(" ".join(f"[x]({address})" for address in addresses))
    assert {look.anchorHref() for _, look in formats(view) if look.isAnchor()} == set(addresses[:2])


def test_a_link_opens_outside_on_a_click(qt, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    view = MarkdownView("[the manual](https://a.example)")
    view.show()
    pump()
    assert not opened
    on_link = view.cursorRect().center()
    on_link.setX(10)
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=on_link)
    assert [url.toString() for url in opened] == ["https://a.example"]
    assert view.toPlainText() == "the manual"


@pytest.mark.parametrize(
    ("heard", "unheard", "grey"),
    [
        ("One. ", "Two.", "Two."),
        ("", "One.", "One."),
        ("One.", "", ""),
        ("🙂🙂 **One ", "two** three", "two three"),
        ("1. [One](https://a.example)\n", "2. Two", "Two"),
    ],
)
def test_words_that_were_not_heard_are_grey_in_either_theme(qt, heard, unheard, grey):
    view = MarkdownView()
    view.set_markdown(heard + unheard, len(heard))
    assert greyed(view).strip() == grey
    theme().choose("dark")
    assert greyed(view).strip() == grey
