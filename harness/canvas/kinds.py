"""Telling an artefact's kind from its name and content."""

import re
from pathlib import PurePath

from .events import Kind

_SUFFIXES: dict[Kind, str] = {
    "markdown": ".md .markdown",
    "text": ".txt .text .log",
    "code": ".txt",
    "diff": ".diff .patch",
    "table": ".csv .tsv .tab .jsonl .ndjson",
    "chart": ".vl.json .vl",
    "svg": ".svg",
    "image": ".png .jpg .jpeg .gif .webp .bmp",
    "pdf": ".pdf",
    "html": ".html .htm",
}
_IMAGE_MARKS = {
    "png": rb"\x89PNG\r\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    "bmp": rb"BM....\0\0\0\0",
}
_SNIFFED_BYTES = 4096


def image_format(content: bytes) -> str | None:
    return next((name for name, mark in _IMAGE_MARKS.items() if re.match(mark, content, re.DOTALL)), None)


def kind_of_file(name: str, content: bytes) -> Kind:
    name = name.lower()
    for kind, suffixes in _SUFFIXES.items():
        if name.endswith(tuple(suffixes.split())):
            return kind
    if image_format(content):
        return "image"
    if name.endswith(".json"):
        head = content[:_SNIFFED_BYTES].replace(b"\0", b"")
        if b"schema/vega-lite" in head or (b'"mark"' in head and b'"encoding"' in head):
            return "chart"
        if re.match(rb"[^\[{\"]{0,99}\[\s*\{", head):
            return "table"
    return "code" if PurePath(name).suffix else "text"


def opens_safely(name: str) -> bool:
    """Whether the desktop would show a file of this name, where it might run any other."""
    return name.lower().endswith((".json", *" ".join(_SUFFIXES.values()).split()))


def filename(title: str, kind: Kind, content: bytes) -> str:
    """What to call content when it is saved, and when its language has to be told."""
    stem = re.sub(r"[^\w .,()-]+", " ", title).strip(" .")[:60] or kind
    if kind == "code" and re.search(r"\.\w+$", stem):
        return stem
    suffix = _SUFFIXES[kind].split()[0]
    if kind == "table" and content.lstrip().startswith((b"[", b"{")):
        suffix = ".json"
    return stem if stem.lower().endswith(suffix) else stem + suffix
