import pytest
from Xlib import XK

from voicebox_desktop.app.settings.chord import KEYSYMS, Chord


@pytest.mark.parametrize(
    ("written", "meant"),
    [("alt + control + SPACE", "Ctrl+Alt+Space"), ("Super+v", "Meta+V"), ("Scroll Lock", "ScrollLock")],
)
def test_usual_spellings_are_understood(written, meant):
    assert str(Chord.parse(written)) == meant


@pytest.mark.parametrize(
    ("written", "reason"),
    [("", "not a key"), ("Ctrl+Alt", "one key"), ("Ctrl+A+B", "one key"), ("Shift+A", "needed for typing")],
)
def test_what_cannot_be_a_hotkey_is_refused(written, reason):
    with pytest.raises(ValueError, match=reason):
        Chord.parse(written)


def test_x_knows_every_key():
    assert all(map(XK.string_to_keysym, KEYSYMS.values()))
