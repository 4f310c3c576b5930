"""An argument stays one piece of text in every kind of document, as that kind's own parser reads it."""

import csv
import io
import json
import tomllib
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from tests.harness.authoring.definitions import make, tool
from voicebox_desktop.harness import ToolError
from voicebox_desktop.harness.authoring.documents import fill_document
from voicebox_desktop.harness.canvas.events import ArtefactShown
from voicebox_desktop.harness.canvas.store import ArtefactStore
from voicebox_desktop.harness.files.tables import read_table

AWKWARD = [
    *("Lee, Ann", 'a "b"; c\td | e', "[here](there)", "![p](q)", "a checked", "*b* _c_ `d` ~~e~~"),
    *("# top", "> said", "1. first", "- item", "---", "<b>&amp;", "it's \\", "</script>", "${a} {x}"),
]


def parsed_markup(text):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda *tag: found.append(tag)
    parser.handle_data = found.append
    parser.feed(text)
    parser.close()
    return found


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("row", ["{x}~end", "{x} ~ end", '"{x}"~end'])
def test_one_cell(delimiter, row):
    for value in [*AWKWARD, "two\nlines"]:
        text = fill_document(f"name~place\n{row}\n".replace("~", delimiter), {"x": value}, "table")
        rows = list(csv.reader(io.StringIO(text), delimiter=delimiter))
        assert [cell.strip() for cell in rows[1]] == [value, "end"]


@pytest.mark.parametrize("template", ["{x}", "# {x}", "- {x}", "See {x} now", "| a |\n|---|\n| {x} |"])
def test_plain_words_in_markdown(template):
    def parsed(value):
        markdown = MarkdownIt().enable(["table", "strikethrough"])
        tokens = markdown.parse(fill_document(template, {"x": value}, "markdown"))
        return [(part.type, part.content) for token in tokens for part in token.children or [token]]

    for value in AWKWARD:
        assert parsed(value) == [(kind, text.replace("WORD", value)) for kind, text in parsed("WORD")]


@pytest.mark.parametrize(
    ("template", "value", "filled"),
    [
        ("- {x}", "3.5 kg of snake_case & co. (half-price!)", "- 3.5 kg of snake_case & co. (half-price!)"),
        ("- {x}", "one\n# two", "- one # two"),
        ("Notes:\n\n{x}", "one\n# two", "Notes:\n\none\n\\# two"),
        ("[map](https://example.org/{x})", "a) [b](c", "[map](https://example.org/a%29%20%5Bb%5D%28c)"),
        ("```\n{x}\n```", "a[0] * 2", "```\na[0] * 2\n```"),
    ],
)
def test_markdown_gets_no_more_escapes_than_it_needs(template, value, filled):
    assert fill_document(template, {"x": value}, "md") == filled


def test_a_value_cannot_end_a_block_of_code():
    with pytest.raises(ToolError, match="block of code"):
        fill_document("```\n{x}\n```", {"x": "a\n```\n# b"}, "md")


@pytest.mark.parametrize("quote", ["", '"', "'"])
def test_one_attribute(quote):
    for value in [*AWKWARD, ""]:
        page = fill_document(f"<p lang='a>b' title={quote}{{x}}{quote} id=a>{{x}}!", {"x": value}, "html")
        assert parsed_markup(page) == [("p", [("lang", "a>b"), ("title", value), ("id", "a")]), f"{value}!"]


@pytest.mark.parametrize("value", [*AWKWARD, 2.5])
def test_one_value_in_code(value):
    code, meant = '{"bare":{x},"within":"a \\" {x}"}', {"bare": value, "within": f'a " {value}'}
    assert json.loads(fill_document(code, {"x": value}, "jsonl")) == meant
    assert tomllib.loads(fill_document('bare = {x}\nwithin = "a \\" {x}"', {"x": value}, "toml")) == meant
    _, script = parsed_markup(fill_document(f"<script>{code}</script>", {"x": value}, "html"))
    ((_, [(_, handler)]),) = parsed_markup(fill_document(f"<p onclick='{code}'>", {"x": value}, "html"))
    assert json.loads(script) == json.loads(handler) == meant


def test_one_value_in_a_style():
    page = fill_document('<style>p { color: {x} }</style><p style="color: {x}">', {"x": "#f00;}"}, "html")
    assert page == r'<style>p { color: #f00\3b \7d  }</style><p style="color: #f00\3b \7d ">'


@pytest.mark.parametrize(("content", "rest"), [("{x},1", ["1"]), ("{x}", [])])
async def test_a_row_added_to_a_spreadsheet_holds_no_formula(bench, content, rest):
    await make(bench, tool("files", {"action": "append", "path": "a.CSV", "content": content}, x="string"))
    for value in ("=2*3, tea", "@cell", "-4.50"):
        await bench.call("helper", x=value)
    rows = csv.reader((bench.workspace / "a.CSV").read_text().splitlines())
    assert list(rows) == [["'=2*3, tea", *rest], ["'@cell", *rest], ["-4.50", *rest]]


async def test_a_table_on_the_canvas_keeps_its_columns(bench):
    bounds = {"kind": "table", "title": "Guests", "content": "Name,Town\n{x},Oslo"}
    await make(bench, tool("canvas", bounds, x="string"))
    await bench.call("helper", x="Lee, Ann")
    _, saved = ArtefactStore(bench.db, bench.session.project.id).version(bench.seen(ArtefactShown)[-1].id, 1)
    assert read_table(saved, "Guests").records() == [{"Name": "Lee, Ann", "Town": "Oslo"}]
