import pytest

from voicebox_desktop.harness.files.naming import files_mentioned, files_named, find_file, stems
from voicebox_desktop.harness.files.workspace import Workspace

FILES = (
    "Trip-Plans.md",
    "TODO.md",
    "notes.md",
    "old/notes.md",
    "Lists/ShoppingList.txt",
    "garden/ideas.txt",
    "kitchen/ideas.txt",
    "money/Household expenses 2025.csv",
    "Crème brûlée recipe.txt",
    "budget.csv",
    "budget.md",
    "secrets.txt",
)


@pytest.fixture
def workspace(tmp_path):
    for name in FILES:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    return Workspace(tmp_path)


@pytest.mark.parametrize(
    ("spoken", "names"),
    [
        ("the trip plan", ["Trip-Plans.md"]),
        ("my plan for the trip", ["Trip-Plans.md"]),
        ("my to-do list", ["TODO.md"]),
        ("my notes", ["notes.md"]),
        ("the old notes", ["old/notes.md"]),
        ("shopping", ["Lists/ShoppingList.txt"]),
        ("the garden ideas file", ["garden/ideas.txt"]),
        ("ideas", ["garden/ideas.txt", "kitchen/ideas.txt"]),
        ("the expenses spreadsheet", ["money/Household expenses 2025.csv"]),
        ("creme brulee", ["Crème brûlée recipe.txt"]),
        ("Budget dot C S V", ["budget.csv"]),
        ("budget", ["budget.csv", "budget.md"]),
        ("budget.pdf", []),
        ("the holiday plan", []),
        ("my secrets", []),
        ("secrets.txt", ["secrets.txt"]),
        ("the", []),
    ],
)
def test_a_file_is_found_by_what_people_call_it(workspace, spoken, names):
    assert [workspace.name(path) for path in files_named(workspace, spoken)] == names


def test_suffixes_settle_a_tie_and_a_part_of_a_name_can_be_ruled_out(workspace):
    assert find_file(workspace, "the budget") is None
    assert find_file(workspace, "the budget", (".csv",)).name == "budget.csv"
    assert files_named(workspace, "expenses", partly=False) == []


def test_a_sentence_brings_up_the_files_that_it_names(workspace):
    found = files_mentioned(
        workspace, "Were the expenses over budget, or is that a secret?", (".csv", ".txt")
    )
    assert [path.name for path in found] == ["budget.csv", "Household expenses 2025.csv"]


def test_a_plural_has_the_stem_of_its_singular():
    assert stems("berry cookie loaf olive tomato glass shoe cheese peach pie key kiwi glove") == stems(
        "berries cookies loaves olives Tomatoes glasses shoes cheeses peaches pies keys kiwis gloves"
    )
    assert stems("pea") != stems("pear")
