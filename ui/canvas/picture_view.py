"""Images, and the pictures that charts and SVG were drawn into."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QGuiApplication, QImage, QImageReader, QPainter, QPaintEvent, QResizeEvent

from ...harness.canvas.events import Loaded, Page
from ..link import Link
from ..theme import theme
from .commands import CanvasCommands
from .view import View

MAX_PIXELS_ACROSS = 4096
_MARGIN = 24
_PAPER_MARGIN = 10
_DRAWING_ZOOM = {"chart": 0.5, "svg": 0.6}
"""Drawings come at several times their own size, so as to be sharp on any screen."""


def decoded(content: bytes, across: int = MAX_PIXELS_ACROSS) -> QImage:
    """Upright and no wider than `across`. Null if it is damaged."""
    buffer = QBuffer()
    buffer.setData(content)
    reader = QImageReader(buffer)
    reader.setAutoTransform(True)
    if reader.size().width() > across or reader.size().height() > MAX_PIXELS_ACROSS:
        reader.setScaledSize(
            reader.size().scaled(across, MAX_PIXELS_ACROSS, Qt.AspectRatioMode.KeepAspectRatio)
        )
    return reader.read()


def _decode_all(pictures: Mapping[str, bytes]) -> dict[str, QImage]:
    return {name: decoded(content) for name, content in pictures.items()}


class PictureView(View):
    def __init__(self, page: Page, link: Link, commands: CanvasCommands) -> None:
        super().__init__(page, link, commands)
        self._images: dict[str, QImage] = {}
        self._fitted = QImage()
        self._refit = QTimer(self, singleShot=True, interval=60)
        self._refit.timeout.connect(self._fit)
        theme().changed.connect(self._fit)

    def start(self) -> None:
        self.compute(partial(_decode_all, self.page.rendering.pictures), self._take)

    def copy(self) -> None:
        if self._images:
            paper = QImage(self._images["light"].size(), QImage.Format.Format_ARGB32)
            paper.fill("transparent" if self.page.kind == "image" else "white")
            with QPainter(paper) as painter:
                painter.drawImage(0, 0, self._images["light"])
            QGuiApplication.clipboard().setImage(paper)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refit.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._fitted.isNull():
            return
        place = QRectF(QPointF(), self._size().toSizeF() / self.devicePixelRatioF())
        place.moveTo((self.width() - place.width()) // 2, (self.height() - place.height()) // 2)
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            if self.page.kind == "svg":  # Most are drawn for white paper.
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor("white"))
                painter.drawRoundedRect(place.marginsAdded(QMarginsF() + _PAPER_MARGIN), 8, 8)
            painter.drawImage(place, self._fitted)

    def _take(self, images: dict[str, QImage]) -> None:
        if images["light"].isNull():
            self.fail("The picture is damaged, or too large to open.")
            return
        self._images = images
        self._fit()

    def _image(self) -> QImage:
        return self._images.get("dark" if theme().colours.dark else "light", self._images["light"])

    def _size(self) -> QSize:
        """In the screen's pixels: as large as fits, but never blown up."""
        ratio = self.devicePixelRatioF()
        natural = self._image().size() * _DRAWING_ZOOM.get(self.page.kind, 1) * ratio
        room = (self.size() - QSize(2 * _MARGIN, 2 * _MARGIN)) * ratio
        return natural.scaled(room.boundedTo(natural), Qt.AspectRatioMode.KeepAspectRatio).expandedTo(
            QSize(1, 1)
        )

    def _fit(self) -> None:
        if self._images:
            exactly, smooth = Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation
            self.compute(partial(self._image().scaled, self._size(), exactly, smooth), self._show)

    def _show(self, fitted: QImage) -> None:
        self._fitted = fitted
        self.update()
        self.report(Loaded())
