from voicebox_desktop.app.errors import Failure, explain
from voicebox_desktop.harness import ModelError, ToolError


def test_an_expected_error_speaks_for_itself(caplog):
    errors = Failure("Mend it."), ToolError("Mend it."), ModelError("auth", "Mend it.")
    assert set(map(explain, errors)) == {"Mend it."}
    assert not caplog.records


def test_an_unexpected_one_is_logged_and_its_words_are_not_shown(caplog):
    error = KeyError("what was said")
    assert explain(error) == "Something went wrong inside Voicebox (KeyError). The log has the details."
    assert caplog.records[0].exc_info[1] is error
