"""Filling a template that is a document, so that an argument stays one piece of text in it."""

import html
import json
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from ..text import as_text
from ..tool import ToolError
from .templates import SLOT, Arguments, fill_text

_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![\d.,]*\s*$))")
_QUOTED_CELL = r'"(?:[^"]|"")*"'
_MARKDOWN_SIGN = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_MARKDOWN_BLOCK = re.compile(r"^[ \t]*(\d+(?=[.)](?:\s|$))|(?=[#>]|[-+=]+(?:\s|$)))", re.MULTILINE)
_FENCE = re.compile(r"^[ \t]*(?:```|~~~)", re.MULTILINE)
_OPEN_TAG = re.compile(r"""<[a-z](?:[^<>"']|"[^"]*"|'[^']*')*+(?P<quoted>"[^"]*|'[^']*)?\Z""", re.IGNORECASE)
_OPEN_ELEMENT = re.compile(r"<(script|style)\b[^>]*>((?:(?!</\1).)*)\Z", re.IGNORECASE | re.DOTALL)
_CODE_PIECE = re.compile(r"""//.*|/\*[\s\S]*?\*/|(["'`])(?:\\.|(?!\1)[^\\])*+(?:\1|(?P<open>\Z))""")


def fill_document(template: str, arguments: Arguments, kind: str) -> str:
    """`kind` is a kind of the canvas, or a file's suffix. Plain text has nothing to break out of."""
    if kind in ("table", "csv", "tsv"):
        return _fill_cells(template, arguments, for_spreadsheet=kind != "table")
    escape = _ESCAPES.get(kind)
    if escape is None:
        return fill_text(template, arguments)

    def filled(slot: re.Match[str]) -> str:
        if slot[1]:
            return f"{{{slot[1]}}}"
        return escape(arguments.get(slot[2]), template[: slot.start()])

    return SLOT.sub(filled, template)


def _fill_cells(template: str, arguments: Arguments, *, for_spreadsheet: bool) -> str:
    delimiter = max("\t;|,", key=re.sub(_QUOTED_CELL, "", template).count)

    def filled(cell: re.Match[str]) -> str:
        written = cell[0].strip()
        if not SLOT.search(written):
            return cell[0]
        if re.fullmatch(_QUOTED_CELL, written):
            written = written[1:-1].replace('""', '"')
        text = fill_text(written, arguments)
        if for_spreadsheet and _FORMULA.match(text) and not written.startswith("="):
            text = f"'{text}"
        if re.search('[\t;|,"\r\n]', text):
            return '"{}"'.format(text.replace('"', '""'))
        return cell[0].replace(cell[0].strip(), text)

    return re.sub(rf" *{_QUOTED_CELL}|[^{delimiter}\r\n]+", filled, template)


def _in_markdown(value: Any, before: str) -> str:
    text, line = "\n".join(as_text(value).splitlines()), before.rpartition("\n")[2]
    if len(_FENCE.findall(before)) % 2:
        if _FENCE.search(text):
            raise ToolError("This value would end the block of code that it goes into.")
        return text
    if line:  # A new line would leave the heading, the item or the cell.
        text = text.replace("\n", " ")
    if line.count("`") % 2:
        return text.replace("`", "'")
    if re.search(r"\]\([^\s)]*$", line):
        return quote(text, safe=":/?&=#%" if line.endswith("(") else "")
    text = _MARKDOWN_SIGN.sub(r"\\\g<0>", text)
    starts_block = re.fullmatch(r"(?:\s|[-+*>]|\d+[.)])*", line)
    return _MARKDOWN_BLOCK.sub(r"\1\\", text) if starts_block else text


def _in_markup(value: Any, before: str) -> str:
    text = as_text(value)
    if element := _OPEN_ELEMENT.search(before):
        return _in_code(value, element[2]) if element[1].lower() == "script" else _in_style(text)
    if (tag := _OPEN_TAG.search(before)) is None:
        return html.escape(text)
    if not tag["quoted"]:
        unquoted = re.sub(r"""[\s"'`=<>&/]""", lambda sign: f"&#{ord(sign[0])};", text)
        return unquoted or '""' * before.rstrip().endswith("=")
    attribute = before[tag.start() : tag.start("quoted")].lower()
    if re.search(r"\son\w+\s*=\s*$", attribute):
        return html.escape(_in_code(value, tag["quoted"][1:]))
    return html.escape(_in_style(text) if re.search(r"\sstyle\s*=\s*$", attribute) else text)


def _in_code(value: Any, before: str) -> str:
    """In JSON or a script: part of a string, or else a whole value."""
    in_string = any(piece["open"] is not None for piece in _CODE_PIECE.finditer(before))
    code = json.dumps(as_text(value) if in_string else value, ensure_ascii=False)
    return re.sub(r"['`<]|\$(?=\{)", lambda sign: f"\\u{ord(sign[0]):04x}", code[1:-1] if in_string else code)


def _in_style(text: str) -> str:
    return re.sub(r"""[;{}<"'\\*\r\n]""", lambda sign: f"\\{ord(sign[0]):x} ", text)


_ESCAPES: dict[str, Callable[[Any, str], str]] = {
    **dict.fromkeys(("markdown", "md"), _in_markdown),
    **dict.fromkeys(("html", "htm", "svg", "xml"), _in_markup),
    **dict.fromkeys(("chart", "json", "jsonl", "ndjson", "toml"), _in_code),
}
