"""SVG drawings, rebuilt so that they refer to nothing outside themselves."""

import asyncio
import re
from base64 import b64encode
from dataclasses import replace
from html.entities import name2codepoint
from xml.etree import ElementTree

from ..files.textfile import decode
from ..tool import ToolError
from .events import MAX_PROBLEMS, Rendering
from .kinds import image_format
from .painter import Painter
from .sources import Sources

_NAMESPACE = "http://www.w3.org/2000/svg"
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}
_FONT_RULE = re.compile(r"font(?:-family)?\s*:[^;}!]+")
_DEFAULT_SIZE = (800.0, 600.0)


async def render_svg(content: bytes, folder: str, sources: Sources, painter: Painter) -> Rendering:
    svg, blocked = await asyncio.to_thread(_self_contained, content, folder, sources)
    return replace(await painter.paint({"svg": svg}), blocked=tuple(blocked[:MAX_PROBLEMS]))


def _self_contained(content: bytes, folder: str, sources: Sources) -> tuple[str, list[str]]:
    try:
        root = ElementTree.fromstring(_without_html_entities(decode(content, "The drawing").text.strip()))
    except ElementTree.ParseError as error:
        raise ToolError(f"The SVG is not well formed: {error}.") from error
    blocked = []
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{_NAMESPACE}}}")
        _fall_back_on_sans_serif(element)
        for attribute in [name for name in element.attrib if name.endswith("href")]:
            address = element.attrib.pop(attribute).strip()
            if element.tag != "a":
                try:
                    element.set("href", _inlined(element.tag, address, folder, sources))
                except ToolError as error:
                    blocked.append(f"{address[:200]} was left out: {error}")
    if root.tag != "svg":
        raise ToolError("An SVG must start with an <svg> element.")
    width, height = _size(root)
    root.attrib.setdefault("font-family", "sans-serif")
    root.attrib.setdefault("viewBox", f"0 0 {width} {height}")
    root.attrib.update(xmlns=_NAMESPACE, width=f"{width:.2f}", height=f"{height:.2f}")
    try:
        return ElementTree.tostring(root, "unicode"), blocked
    except RecursionError:
        raise ToolError("The SVG is nested too deeply.") from None


def _without_html_entities(text: str) -> str:
    """SVG that was written for a web page uses names such as &nbsp;, which XML does not know."""
    return re.sub(
        r"&(\w+);", lambda e: f"&#{name2codepoint[e[1]]};" if e[1] in name2codepoint else e[0], text
    )


def _fall_back_on_sans_serif(element: ElementTree.Element) -> None:
    """The renderer drops text whose font is not installed."""
    if family := element.get("font-family"):
        element.set("font-family", f"{family}, sans-serif")
    if style := element.get("style"):
        element.set("style", _FONT_RULE.sub(r"\g<0>, sans-serif", style))
    if element.tag == "style" and element.text:
        element.text = _FONT_RULE.sub(r"\g<0>, sans-serif", element.text)


def _inlined(tag: str, address: str, folder: str, sources: Sources) -> str:
    # The renderer would take even "#name" on an image for a file's name.
    if address.startswith("#") and not tag.endswith("image"):
        return address
    picture = sources.image(address, folder)
    return f"data:image/{image_format(picture)};base64,{b64encode(picture).decode()}"


def _size(root: ElementTree.Element) -> tuple[float, float]:
    sizes = [re.fullmatch(r"(\d+\.?\d*)([a-z]*)", root.get(side, "").strip()) for side in ("width", "height")]
    pixels = [float(size[1]) * _PIXELS[size[2]] for size in sizes if size and size[2] in _PIXELS]
    if len(pixels) < 2:
        pixels = [float(number) for number in re.findall(r"\d*\.?\d+", root.get("viewBox", ""))[2:4]]
    return (pixels[0], pixels[1]) if len(pixels) == 2 and min(pixels) >= 0.01 else _DEFAULT_SIZE
