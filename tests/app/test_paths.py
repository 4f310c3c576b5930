import pytest

from voicebox_desktop.app.errors import Failure
from voicebox_desktop.app.paths import Paths


def is_private(paths, path):
    return any(path.is_relative_to(private) for private in paths.private)


def test_voicebox_home_holds_everything_but_the_weights(tmp_path, home, monkeypatch):
    monkeypatch.setenv("VOICEBOX_HOME", str(tmp_path))
    monkeypatch.delenv("VOICEBOX_MODELS")
    paths = Paths.find()
    assert [path for path in paths if not path.is_relative_to(tmp_path)] == [paths.models]
    assert paths.models == home / ".cache/voicebox/models"
    assert not list(tmp_path.iterdir())


def test_without_it_the_platform_s_folders_are_used(home, monkeypatch):
    monkeypatch.setenv("VOICEBOX_HOME", "")
    monkeypatch.setenv("VOICEBOX_MODELS", "~/weights")
    paths = Paths.find()
    assert paths.settings == home / ".config/voicebox/settings.toml"
    assert (paths.first_workspace, paths.models) == (home / "Voicebox", home / "weights")


@pytest.mark.parametrize("voicebox_home", ["", "~/elsewhere"])
def test_what_is_ours_is_private_and_workspaces_are_not(voicebox_home, monkeypatch):
    monkeypatch.setenv("VOICEBOX_HOME", voicebox_home)
    paths = Paths.find().create()
    assert paths.data.stat().st_mode & 0o777 == 0o700
    for path in (paths.settings, paths.database, paths.keys, paths.runtime, paths.logs):
        assert is_private(paths, path)
    assert not is_private(paths, paths.first_workspace)
    assert not is_private(paths, paths.projects)


def test_a_home_that_cannot_be_made_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("VOICEBOX_HOME", str(tmp_path / "file/home"))
    with pytest.raises(Failure, match="file/home"):
        Paths.find().create()
