"""A sortable table. Only the rows in sight are ever formatted, and sorting is done on another thread."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QGuiApplication, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from ...harness.canvas.events import Grid, Loaded
from ..widgets import column, tooltip
from .view import View

Cell = str | float | None
Rows = Sequence[Sequence[Cell]]
Index = QModelIndex | QPersistentModelIndex

TEXT_ROWS = 200
_MEASURED_CELLS = 600
_WIDEST_COLUMN = 340
_SORTED_AT_ONCE = 5000
_DISPLAY, _ALIGNMENT, _TOOLTIP = (
    Qt.ItemDataRole.DisplayRole,
    Qt.ItemDataRole.TextAlignmentRole,
    Qt.ItemDataRole.ToolTipRole,
)
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _Model(QAbstractTableModel):
    def __init__(self, grid: Grid, parent: View) -> None:
        super().__init__(parent)
        self.grid = grid
        self.rows = grid.rows
        self._arrows: dict[int, str] = {}

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.grid.headers)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self.gap(index.column()) + self.cell(index.row(), index.column())[:200]
        if role == _ALIGNMENT:
            return self._alignment(index.column())
        return tooltip(self.cell(index.row(), index.column())[:2000]) if role == _TOOLTIP else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == _DISPLAY:
            # In the text, because the style would draw its own arrow over a right-aligned heading.
            return self.gap(section) + self.grid.headers[section] + self._arrows.get(section, "")
        return self._alignment(section) if role == _ALIGNMENT else None

    def cell(self, row: int, column: int) -> str:
        value = self.rows[row][column]
        if value is None or isinstance(value, str):
            return value or ""
        decimals = self.grid.decimals[column]
        if value and not round(value, decimals):
            return f"{value:g}"  # Too small for the column's decimals, and not zero.
        # Whole numbers are often years or codes, which read wrongly with separators.
        return f"{value:,.{decimals}f}" if decimals else f"{value:.0f}"

    def reorder(self, rows: Rows, column: int, descending: bool) -> None:
        self.layoutAboutToBeChanged.emit()
        self.rows, self._arrows = rows, {column: " ↓" if descending else " ↑"}
        self.layoutChanged.emit()

    def gap(self, column: int) -> str:
        """Numbers keep to the right and text to the left, so they would run together."""
        after_numbers = column > 0 and self.grid.decimals[column - 1] is not None
        return "\N{EM SPACE}" * 2 if after_numbers and self.grid.decimals[column] is None else ""

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return _LEFT if self.grid.decimals[column] is None else _RIGHT


class TableView(View):
    def start(self) -> None:
        grid = self.page.rendering.grid
        assert grid
        self._model = _Model(grid, self)
        self._widths = self._measure()
        self._sorts = 0
        self.table = table = QTableView()
        table.setProperty("canvas", True)
        table.setAccessibleName(self.page.card.title)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.setAlternatingRowColors(True)
        table.setTabKeyNavigation(False)
        table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        table.verticalHeader().hide()
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 16)
        # With the header's usual ties to the selection, every click would walk a whole column.
        self.header = header = QHeaderView(Qt.Orientation.Horizontal)
        table.setHorizontalHeader(header)
        table.setModel(self._model)
        header.setSelectionModel(QItemSelectionModel(self._model, header))
        header.setSectionsClickable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        header.sectionPressed.disconnect()
        header.sortIndicatorChanged.connect(self._sort)
        for keys, action in (
            (QKeySequence.StandardKey.Copy, self._copy_selection),
            ("S", self._sort_current),
        ):
            QShortcut(QKeySequence(keys), table, action, context=Qt.ShortcutContext.WidgetShortcut)
        self.setLayout(column(table, margins=(14, 4, 8, 10)))
        self._spread()
        self.describe(f"{len(grid.rows):,} row{'s' * (len(grid.rows) != 1)}")
        self.report(Loaded())

    def text(self) -> str:
        first, total = max(self.table.rowAt(0), 0), len(self._model.rows)
        first = 0 if total <= TEXT_ROWS else first
        rows = range(first, min(first + TEXT_ROWS, total))
        extent = f"\n[Rows {first + 1} to {rows.stop} of {total}.]" if len(rows) < total else ""
        return self._as_text(rows, range(self._model.columnCount())) + extent

    def selection(self) -> str:
        rows, columns = self._selected()
        extent = f"\n[The first {TEXT_ROWS} of {len(rows)} selected rows.]" if len(rows) > TEXT_ROWS else ""
        return self._as_text(rows[:TEXT_ROWS], columns) + extent if rows else ""

    def copy(self) -> None:
        self._copy(replace(self._model.grid, rows=self._model.rows))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.layout():
            self._spread()

    def _copy_selection(self) -> None:
        (rows, columns), model = self._selected(), self._model
        if len(columns) == model.columnCount():
            self._copy(replace(model.grid, rows=[model.rows[row] for row in rows]))
        elif rows:
            self._copy(Grid((), (), [[model.rows[row][column] for column in columns] for row in rows]))

    def _copy(self, grid: Grid) -> None:
        self._link.send(self._commands.for_pasting(grid), QGuiApplication.clipboard().setText)

    def _selected(self) -> tuple[list[int], list[int]]:
        blocks = self.table.selectionModel().selection().toList()
        rows = {row for block in blocks for row in range(block.top(), block.bottom() + 1)}
        columns = {column for block in blocks for column in range(block.left(), block.right() + 1)}
        return sorted(rows), sorted(columns)

    def _as_text(self, rows: Iterable[int], columns: Sequence[int]) -> str:
        lines = [[self._model.grid.headers[column] for column in columns]]
        lines += [[self._model.cell(row, column) for column in columns] for row in rows]
        return "\n".join(map("\t".join, lines))

    def _measure(self) -> list[int]:
        model, advance = self._model, self.fontMetrics().horizontalAdvance
        total = len(model.rows)
        sample = range(0, total, 1 + total * model.columnCount() // _MEASURED_CELLS)
        widths = []
        for index, header in enumerate(model.grid.headers):
            longest = max((model.cell(row, index)[:80] for row in sample), key=len, default="")
            width = max(advance(header) + 48, advance(longest) + 36) + advance(model.gap(index))
            widths.append(min(width, _WIDEST_COLUMN))
        return widths

    def _spread(self) -> None:
        spare = max(self.width() - 34 - sum(self._widths), 0) // len(self._widths)
        for index, width in enumerate(self._widths):
            self.header.resizeSection(index, width + spare)

    def _sort_current(self) -> None:
        index, ascending = max(self.table.currentIndex().column(), 0), Qt.SortOrder.AscendingOrder
        again = (self.header.sortIndicatorSection(), self.header.sortIndicatorOrder()) == (index, ascending)
        self.header.setSortIndicator(index, Qt.SortOrder.DescendingOrder if again else ascending)

    def _sort(self, index: int, order: Qt.SortOrder) -> None:
        self._sorts += 1
        descending = order == Qt.SortOrder.DescendingOrder
        work = partial(_sorted, self._model.grid.rows, index, descending)
        self.compute(work, partial(self._show_sorted, self._sorts, index, descending))

    def _show_sorted(self, number: int, index: int, descending: bool, rows: Rows) -> None:
        if number == self._sorts:
            self.table.clearSelection()
            self._model.reorder(rows, index, descending)


def _sorted(rows: Rows, index: int, descending: bool) -> Rows:
    """Empty cells go last. Sorted in short stretches, since one long sort would hold up every thread."""
    if index < 0:
        return rows

    def key(row: Sequence[Cell]) -> Any:
        value = row[index]
        return value.casefold() if isinstance(value, str) else value

    filled = [row for row in rows if row[index] is not None]
    starts = range(0, len(filled), _SORTED_AT_ONCE)
    stretches = [sorted(filled[at : at + _SORTED_AT_ONCE], key=key, reverse=descending) for at in starts]
    return [
        *heapq.merge(*stretches, key=key, reverse=descending),
        *(row for row in rows if row[index] is None),
    ]
