import pytest

from voicebox_desktop.models.vocabulary import is_respelling, misheard

NAMES = ["Voicebox", "Aider", "Codex", "Goose", "Pi", "shopping.txt", "notes.md", "Siobhán", "東京タワー"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Ask Ada to fix it.", "Aider"),
        ("Ascator to fix it.", "Aider"),
        ("ask aider", "Aider"),
        ("Use codecs for that.", "Codex"),
        ("Ask pie to do it.", "Pi"),
        ("Voice books, what time is it?", "Voicebox"),
        ("Show shipping.txt.", "shopping.txt"),
        ("Read notes dot md.", "notes.md"),
        ("Call Siobhan.", "Siobhán"),
    ],
)
def test_a_name_that_sounds_like_the_words_is_offered(text, name):
    assert misheard(text, NAMES) == [name]


@pytest.mark.parametrize(
    "text", ["", "What is the capital of France?", "Ask Aider.", "Notes.md, please.", "東京タワーに行きたい"]
)
def test_nothing_is_offered_for_other_words_or_a_name_already_right(text):
    assert misheard(text, NAMES) == []


def test_a_recited_name_is_not_a_respelling():
    assert is_respelling("Ascator.", "Ask Aider.")
    assert not is_respelling("Ask Ada to fix the tests.", "Aider, Codex.")
