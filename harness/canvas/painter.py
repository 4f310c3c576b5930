"""Turning charts and SVG into pictures, in a child process, so that a bad one costs only itself."""

import asyncio
import hashlib
import json
import os
import re
import sys
from base64 import b64decode, b64encode
from html import unescape
from subprocess import PIPE
from typing import Any

from ..process import spawn
from ..tool import ToolError
from .events import Rendering

PAINT_SECONDS = 30
MAX_PIXELS_ACROSS = 2400
_REMEMBERED = 12

# Charts are laid out once in the light colours, which are then swapped for the dark.
_INK, _QUIET, _RULE = "#23262e", "#646a78", "#e3e5ea"
_DARK = {_INK: "#e8eaef", _QUIET: "#a0a6b4", _RULE: "#363a45"}
_SERIES = ["#6c72e6", "#f0954a", "#35b39a", "#e5647a", "#58aee8", "#b07be0", "#d9b83e", "#8a93a6"]
_TITLES = {"titleColor": _INK, "titleFontSize": 12, "labelColor": _QUIET, "labelFontSize": 12}
_STYLE = {
    "background": None,
    "padding": 12,
    "view": {"stroke": None, "continuousWidth": 520, "continuousHeight": 340, "step": 44},
    "mark": {"color": _SERIES[0]},
    "text": {"color": _INK},
    "bar": {"cornerRadiusEnd": 3},
    "scale": {"bandPaddingInner": 0.25},
    "range": {"category": _SERIES},
    "title": {"color": _INK, "subtitleColor": _QUIET, "fontSize": 16, "anchor": "start", "offset": 16},
    "axis": {**_TITLES, "titlePadding": 10, "gridColor": _RULE, "domainColor": _RULE, "tickColor": _RULE},
    "axisXDiscrete": {"labelAngle": -35},
    "legend": _TITLES,
    "header": _TITLES,
}

_painted: dict[bytes, Rendering] = {}


async def paint(job: dict[str, Any]) -> Rendering:
    """Paint {"chart": spec} or {"svg": text}, from which every reference has been removed."""
    # In pieces, because json.dumps would hold the interpreter, and with it the window, until it was done.
    request = (await asyncio.to_thread("".join, json.JSONEncoder().iterencode(job))).encode()
    key = hashlib.sha256(request).digest()
    if key not in _painted:
        reply = await _ask_child(request)
        if "error" in reply:
            raise ToolError(reply["error"])
        pictures = {theme: b64decode(png) for theme, png in reply["pictures"].items()}
        _painted[key] = Rendering(reply["text"], pictures=pictures)
        while len(_painted) > _REMEMBERED:
            del _painted[next(iter(_painted))]
    return _painted[key]


async def _ask_child(request: bytes) -> Any:
    child = await spawn([sys.executable, "-P", "-m", __name__], stdin=PIPE)
    try:
        async with asyncio.timeout(PAINT_SECONDS):
            output, log = await child.process.communicate(request)
        # Vega only logs a failure in its data flow, and goes on to draw an empty chart.
        if failure := re.search(r"^ERROR (.*)", log.decode(errors="replace"), re.MULTILINE):
            raise ToolError(f"It cannot be drawn: {failure[1][:500]}")
        return json.loads(output.rpartition(b"\n")[2])
    except TimeoutError:
        raise ToolError(f"Drawing it took more than {PAINT_SECONDS} seconds. Make it simpler.") from None
    except ValueError:
        raise ToolError("Drawing it crashed the renderer. Make it simpler.") from None
    finally:
        await child.end(grace=0)


def _paint(job: dict[str, Any]) -> dict[str, Any]:
    import vl_convert

    if "chart" in job:
        svg = vl_convert.vegalite_to_svg(job["chart"], config=_STYLE, allowed_base_urls=[])
        if "<image" in svg:
            raise ValueError("a chart cannot hold images")
        drawings = {"light": svg, "dark": re.sub("|".join(_DARK), lambda colour: _DARK[colour[0]], svg)}
    else:
        svg = job["svg"]
        drawings = {"light": svg}
    pictures = {}
    for theme, drawing in drawings.items():
        png = vl_convert.svg_to_png(drawing, scale=_scale(svg))
        pictures[theme] = b64encode(png).decode()
    lines = (re.sub("<[^>]*>", "", line) for line in re.findall(r"<text\b[^>]*>(.*?)</text>", svg, re.DOTALL))
    return {"pictures": pictures, "text": unescape("\n".join(lines))}


def _scale(svg: str) -> float:
    """Both kinds of drawing state their size in pixels on the root."""
    root = svg[: svg.index(">")]
    across = max(float(size) for size in re.findall(r' (?:width|height)="([\d.]+)"', root))
    return MAX_PIXELS_ACROSS / max(across, 1) * (0.75 if across < 900 else 1)


def _main() -> None:
    try:
        reply = _paint(json.load(sys.stdin))
    except ValueError as error:
        lines = (line.strip() for line in str(error).splitlines())
        reason = " ".join(line for line in lines if line and not line.startswith("at "))
        reply = {"error": f"It cannot be drawn: {reason[:500]}"}
    sys.stdout.write("\n" + json.dumps(reply))  # On a line of its own, after whatever Vega has printed.
    sys.stdout.flush()
    os._exit(0)  # The JavaScript runtime is slow to wind down.


if __name__ == "__main__":
    _main()
