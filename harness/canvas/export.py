"""An artefact as a file of its own."""

from pathlib import PurePath

from ..files.tables import write_table
from .events import Grid, Page
from .kinds import opens_safely


def grid_text(grid: Grid, delimiter: str) -> str:
    return write_table([grid.headers, *grid.rows] if grid.headers else grid.rows, delimiter)


def exported(page: Page, name: str) -> bytes:
    """What to save under this name: a picture of a drawing, a table as CSV, or else the content as it is."""
    suffix, rendering = PurePath(name).suffix.lower(), page.rendering
    if suffix == ".png" and page.kind in ("chart", "svg") and rendering.pictures:
        return rendering.pictures["light"]
    if suffix == ".csv" and rendering.grid and not (page.path and page.path.suffix.lower() == ".csv"):
        return grid_text(rendering.grid, ",").encode("utf-8-sig")  # Excel needs the mark.
    return page.content


def outside_name(page: Page) -> str:
    """A name under which another program shows it, and does not run it."""
    stem = PurePath(page.filename).stem
    if page.kind == "chart" and page.rendering.pictures:
        return f"{stem.removesuffix('.vl')}.png"
    if page.rendering.grid and not page.path:
        return f"{stem}.csv"
    return page.filename if opens_safely(page.filename) else f"{page.filename}.txt"
