"""PDF, drawn by Qt, which runs none of a document's scripts."""

from PySide6.QtCore import QBuffer, QIODevice, QMargins
from PySide6.QtGui import QPalette
from PySide6.QtPdf import QPdfDocument
from PySide6.QtPdfWidgets import QPdfView
from PySide6.QtWidgets import QFrame

from ...harness.canvas.events import Loaded
from ..theme import theme
from ..widgets import column
from .view import View

TEXT_PAGES = 10
"""How many pages' text is given, from the one being read."""


class PdfView(View):
    def start(self) -> None:
        self._document = QPdfDocument(self)
        buffer = QBuffer(self._document)
        buffer.setData(self.page.content)
        buffer.open(QIODevice.OpenModeFlag.ReadOnly)
        self._document.load(buffer)
        self._pages = QPdfView(self)
        self._pages.setAccessibleName(self.page.card.title)
        self._pages.setFrameShape(QFrame.Shape.NoFrame)
        self._pages.setPageMode(QPdfView.PageMode.MultiPage)
        self._pages.setZoomMode(QPdfView.ZoomMode.FitToWidth)
        self._pages.setDocumentMargins(QMargins(24, 20, 24, 20))
        self._pages.setPageSpacing(16)
        self.setLayout(column(self._pages, margins=(0, 0, 0, 12)))
        self._restyle()
        theme().changed.connect(self._restyle)
        pages = self._document.pageCount()
        if self._document.error() == QPdfDocument.Error.IncorrectPassword:
            self.complain("The PDF is locked with a password. Open it outside.")
        elif not pages:
            self.complain("The PDF is damaged.")
        else:
            self._pages.setDocument(self._document)
            self.describe(f"{pages:,} page{'s' * (pages != 1)}")
        self.report(Loaded())

    def text(self) -> str:
        first = self._pages.pageNavigator().currentPage()
        numbers = range(first, min(first + TEXT_PAGES, self._document.pageCount()))
        return "\n".join(
            f"[Page {number + 1}]\n{self._document.getAllText(number).text()}" for number in numbers
        )

    def _restyle(self) -> None:
        palette = self._pages.palette()
        palette.setColor(QPalette.ColorRole.Dark, theme().colour("sunken"))
        self._pages.setPalette(palette)
