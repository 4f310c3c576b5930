import json
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from voicebox_desktop.harness.agents.catalogue import MAX_BYTES, read_catalogues
from voicebox_desktop.harness.agents.events import UNDECLARED, Catalogue, CatalogueTool

TOOL = {"name": "apply_patch", "description": "Edits <b>files</b> — café."}
ENTRY = {"source": "The platform team", "scope": "Patching", "tools": [TOOL]}


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("VOICEBOX_HARNESS_TOOLS", str(tmp_path / "secret.json"))
    return tmp_path / "secret.json"


def refusal():
    (why,) = {catalogue.why for catalogue in read_catalogues().values()}
    assert "secret" not in why
    return why


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_it_is_read_as_windows_editors_save_it(file, encoding):
    file.write_bytes(
        json.dumps({"codex": ENTRY}, indent=1, ensure_ascii=False).replace("\n", "\r\n").encode(encoding)
    )
    catalogues = read_catalogues()
    assert catalogues["codex"] == Catalogue("The platform team", "Patching", (CatalogueTool(**TOOL),))
    assert catalogues["pi"] == UNDECLARED


def test_everything_at_its_limit_is_taken(file):
    tools = [{"name": f"{n:_>125}.:-", "description": "é" * (4096 if n == 0 else 1)} for n in range(128)]
    text = json.dumps({"pi-acp": {"source": "s" * 512, "scope": "s" * 1024, "tools": tools}})
    file.write_text(text.ljust(MAX_BYTES))
    assert len(read_catalogues()["pi-acp"].tools) == 128
    file.write_text(text.ljust(MAX_BYTES + 1))
    assert "256 KiB" in refusal()


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"source": " \t"}, "codex.source must not be missing or blank"),
        ({"source": "s" * 513}, "codex.source must be text of at most 512"),
        ({"source": 7}, "codex.source must be text"),
        ({"scope": None}, "codex.scope must not be missing or blank"),
        ({"scope": "s" * 1025}, "codex.scope must be text of at most 1,024"),
        ({"tools": {}}, "codex.tools must be a list"),
        ({"tools": [{"name": f"t{n}"} for n in range(129)]}, "at most 128 tools"),
        ({"tools": ["bash"]}, "codex.tools[0] must be an object"),
        ({"tools": [TOOL, TOOL]}, "codex.tools[1].name must be unique"),
        *(
            ({"tools": [{"name": name}]}, "codex.tools[0].name must be 1 to 128")
            for name in ("", "a b", "a\n", "n" * 129, 1)
        ),
        ({"tools": [{"name": "a", "description": "d" * 4097}]}, "codex.tools[0].description"),
    ],
)
def test_a_broken_rule_is_named_with_its_place(file, change, why):
    file.write_text(json.dumps({"pi": ENTRY, "codex": ENTRY | change}))
    assert why in refusal()


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (b'{"cursor": {}}', "'cursor' must be one of"),
        (b"[]", "the top level must be an object"),
        (b'{"pi": {}, "pi": {}}', "'pi' appears twice"),
        (b'{\n "pi": }', "line 2, column 8"),
        (b"", "line 1"),
        (b"[" * 100_000, "nested too deeply"),
        (b"9" * 10_000, "must be an object"),
        (b"\x89PNG\0\0\1" * 9, "must be text"),
    ],
    ids=range(8),
)
def test_a_file_of_the_wrong_shape_is_explained(file, data, why):
    file.write_bytes(data)
    assert why in refusal()


def test_only_a_regular_file_at_an_absolute_path_is_read(file, monkeypatch):
    assert "cannot be read" in refusal()
    real = file.with_name("real.json")
    real.write_text("{}")
    file.symlink_to(real)
    assert "link" in refusal()
    file.unlink()
    os.mkfifo(file)
    assert "regular file" in refusal()
    monkeypatch.chdir(file.parent)
    monkeypatch.setenv("VOICEBOX_HARNESS_TOOLS", "real.json")
    assert "absolute" in refusal()


KEYS = st.sampled_from(["codex", "source", "scope", "tools", "name", "description"])
LEAVES = st.none() | st.integers() | st.text(st.characters()) | st.sampled_from([ENTRY, TOOL, "\ud800"])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=8)


@settings(suppress_health_check=list(HealthCheck))
@given(st.dictionaries(KEYS, VALUES))
def test_no_document_hides_a_harness_or_cannot_be_printed(file, change):
    file.write_text(json.dumps({"codex": ENTRY | change}))
    catalogues = read_catalogues()
    assert len(catalogues) == 7
    codex = catalogues["codex"]
    assert (codex.why or codex.source + "".join(tool.description for tool in codex.tools)).encode()
