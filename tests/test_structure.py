"""What `.importlinter` cannot say."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parent.parent
FILES = [file for name in ("app", "audio", "harness", "models", "ui") for file in (ROOT / name).rglob("*.py")]


def module(path):
    return ".".join(("voicebox_desktop", *path.relative_to(ROOT).with_suffix("").parts)).removesuffix(
        ".__init__"
    )


def imports(file, modules):
    """Also those inside functions, and those for types alone."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = resolve_name("." * node.level + (node.module or ""), module(file.parent))
            for name in node.names:
                yield f"{source}.{name.name}" if f"{source}.{name.name}" in modules else source


def test_no_import_is_circular():
    modules = {module(file): file for file in FILES}
    graph = {name: set(imports(file, modules)) for name, file in modules.items()}
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("voicebox_desktop.app.core.assistant") < order.index("voicebox_desktop.app.running")
