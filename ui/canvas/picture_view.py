"""Images, and the pictures that charts and SVG were drawn into."""

from functools import partial

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QImage,
    QImageIOHandler,
    QImageReader,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)

from ...harness.canvas.events import Loaded, Page
from ..link import Link
from ..theme import theme
from .commands import CanvasCommands
from .view import View

LARGEST = QSize(8192, 8192)
_MARGIN = 24
_PAPER_MARGIN = 10
_DRAWING_ZOOM = 0.55
"""Drawings come at several times their own size, so as to be sharp on any screen."""
_FIT = Qt.AspectRatioMode.KeepAspectRatio


def decoded(content: bytes, room: QSize = LARGEST, zoom: float = 1) -> QImage:
    """Upright, at `zoom` or as large as fits. Null if it is damaged.

    The reader does the scaling, because `QImage.scaled` would hold up every Python thread.
    """
    buffer = QBuffer()
    buffer.setData(content)
    reader = QImageReader(buffer)
    reader.setAutoTransform(True)
    if reader.transformation() & QImageIOHandler.Transformation.TransformationRotate90:
        room = room.transposed()
    natural = reader.size() * zoom
    reader.setScaledSize(natural.scaled(room.boundedTo(natural), _FIT).expandedTo(QSize(1, 1)))
    return reader.read()


def _on_paper(content: bytes) -> QImage:
    """Many programs paste transparency as black."""
    drawing = decoded(content)
    paper = QImage(drawing.size(), QImage.Format.Format_RGB32)
    paper.fill(QColor("white"))
    with QPainter(paper) as painter:
        painter.drawImage(0, 0, drawing)
    return paper


class PictureView(View):
    def __init__(self, page: Page, link: Link, commands: CanvasCommands) -> None:
        super().__init__(page, link, commands)
        self._image = QImage()
        self._wanted: tuple[bytes, QSize] | None = None
        self._refit = QTimer(self, singleShot=True, interval=60)
        self._refit.timeout.connect(self._fit)
        theme().changed.connect(self._fit)

    def start(self) -> None:
        self._fit()

    def copy(self) -> None:
        whole = partial(
            decoded if self.page.kind == "image" else _on_paper, self.page.rendering.pictures["light"]
        )
        self.compute(whole, QGuiApplication.clipboard().setImage)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refit.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._image.isNull():
            return
        size = self._image.size()
        place = QRectF(
            QPointF(), size.scaled(self._room().boundedTo(size), _FIT).toSizeF() / self.devicePixelRatioF()
        )
        place.moveTo((self.width() - place.width()) // 2, (self.height() - place.height()) // 2)
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            if self.page.kind == "svg":  # Most are drawn for white paper.
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor("white"))
                painter.drawRoundedRect(place.marginsAdded(QMarginsF() + _PAPER_MARGIN), 8, 8)
            painter.drawImage(place, self._image)

    def _room(self) -> QSize:
        """In the screen's own pixels."""
        return (self.size() - QSize(2 * _MARGIN, 2 * _MARGIN)) * self.devicePixelRatioF()

    def _fit(self) -> None:
        pictures = self.page.rendering.pictures
        wanted = pictures.get("dark" if theme().colours.dark else "light", pictures["light"]), self._room()
        if wanted != self._wanted:
            self._wanted = wanted
            zoom = (1 if self.page.kind == "image" else _DRAWING_ZOOM) * self.devicePixelRatioF()
            self.compute(partial(decoded, *wanted, zoom), partial(self._show, wanted))

    def _show(self, wanted: tuple[bytes, QSize], image: QImage) -> None:
        if image.isNull():
            self.fail("The picture is damaged, or too large to open.")
        elif wanted is self._wanted:
            self._image = image
            self.update()
            self.report(Loaded())
