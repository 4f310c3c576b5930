import json
import shutil
import subprocess

import pytest


@pytest.fixture
def voicebox(tmp_path, monkeypatch):
    def run(*arguments, home="home"):
        monkeypatch.setenv("VOICEBOX_HOME", str(tmp_path / home))
        return subprocess.run(["voicebox", *map(str, arguments)], capture_output=True, text=True)

    return run


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_project_inside_the_home_goes_with_it(voicebox, tmp_path, carry):
    voicebox("ask", "Remember that the shed key is under the pot")
    carry(tmp_path / "home", tmp_path / "elsewhere")
    assert "under the pot" in voicebox("ask", "What do you remember?", home="elsewhere").stdout
    (project,) = json.loads(voicebox("projects", "--json", home="elsewhere").stdout)
    assert project["folder"] == str(tmp_path / "elsewhere/projects/Voicebox")


def test_a_renamed_folder_is_missed_and_joins_its_project_again(voicebox, tmp_path):
    old, new = tmp_path / "garden", tmp_path / "allotment"
    old.mkdir()
    voicebox("ask", "Remember that the shed key is under the pot", "--workspace", old)
    assert "still there" in voicebox("projects", "--move", 1, tmp_path).stderr
    old.rename(new)
    meanwhile = voicebox("ask", "Remember that the hose is green", "--workspace", new)
    assert "garden is missing" in meanwhile.stderr
    assert voicebox("projects", "--move", 1, new).returncode == 0
    said = voicebox("ask", "What do you remember?", "--workspace", new).stdout
    assert "under the pot" in said
    assert "hose is green" in said
