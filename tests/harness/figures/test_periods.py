from datetime import date

import pytest

from voicebox_desktop.harness.phrases.periods import parse_period

WEDNESDAY = date(2025, 4, 16)


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("this week", "2025-04-14", "2025-04-20"),
        ("last month", "2025-03-01", "2025-03-31"),
        ("the last seven days", "2025-04-10", "2025-04-16"),
        ("monday", "2025-04-14", "2025-04-14"),
        ("last weekend", "2025-04-12", "2025-04-13"),
        ("june", "2024-06-01", "2024-06-30"),
        ("the fifth of march", "2025-03-05", "2025-03-05"),
        ("fourth quarter of last year", "2024-10-01", "2024-12-31"),
        ("from november to february", "2024-11-01", "2025-02-28"),
        ("since march", "2025-03-01", "9999-12-31"),
        ("two weeks ago", "2025-03-31", "2025-04-06"),
    ],
)
def test_a_period_looks_back(words, first, last):
    period = parse_period(words, WEDNESDAY, lambda _: True)
    assert (str(period.first), str(period.last)) == (first, last)


@pytest.mark.parametrize("words", ["the 31st of april", "a million years ago", "the last straw"])
def test_what_is_no_period(words):
    assert parse_period(words, WEDNESDAY, lambda _: True) is None
