from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from voicebox_desktop.harness.phrases.times import parse_duration, parse_moment, spoken_duration

WEDNESDAY_AT_TWO = datetime(2031, 3, 26, 14, 0)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("twenty-five minutes", 1500),
        ("10-minute", 600),
        ("an hour and a half", 5400),
        ("one and a half hours", 5400),
        ("1.5 hours", 5400),
        ("1 1/2 hours", 5400),
        ("half an hour", 1800),
        ("a quarter of an hour", 900),
        ("three quarters of an hour", 2700),
        ("a couple of minutes", 120),
        ("1 hour, 5 mins and 30 seconds.", 3930),
        ("1h30m", 5400),
        ("a hundred and twenty seconds", 120),
        *((text, None) for text in ("", "ten", "0 minutes", "-5 minutes", "5 months", "5 minutes please go")),
    ],
)
def test_lengths_of_time(text, seconds):
    assert parse_duration(text) == seconds


@given(st.integers(1, 10**8))
def test_a_spoken_length_reads_back(seconds):
    assert parse_duration(spoken_duration(seconds)) == seconds


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("in ten minutes", "Wed 14:10"),
        ("in an hour's time", "Wed 15:00"),
        ("at 5 p.m.", "Wed 17:00"),
        ("at 5.30pm", "Wed 17:30"),
        ("at 530 PM", "Wed 17:30"),
        ("at five thirty", "Wed 17:30"),
        ("at seven oh five", "Wed 19:05"),
        ("at 5 o'clock", "Wed 17:00"),
        ("at half past five", "Wed 17:30"),
        ("at a quarter to one", "Thu 00:45"),
        ("17:45", "Wed 17:45"),
        ("06:30", "Thu 06:30"),
        ("at 9 a.m.", "Thu 09:00"),
        ("at 12 am", "Thu 00:00"),
        ("at noon", "Thu 12:00"),
        ("tonight at midnight", "Thu 00:00"),
        ("tonight at 1", "Thu 01:00"),
        ("tonight at 8", "Wed 20:00"),
        ("this evening", "Wed 18:00"),
        ("tomorrow", "Thu 09:00"),
        ("tomorrow at 3", "Thu 15:00"),
        ("at 8, tomorrow", "Thu 08:00"),
        ("tomorrow at 6 in the morning", "Thu 06:00"),
        ("today at 9 am", "Wed 09:00"),
        ("on Friday afternoon", "Fri 15:00"),
        ("on Sunday at 10", "Sun 10:00"),  # The clocks go forward that night.
        ("2031-03-28T07:15", "Fri 07:15"),
        ("2031-03-28T07:15+02:00", "Fri 05:15"),
        ("2031-03-28", "Fri 09:00"),
        *((text, None) for text in ("", "soon", "at 25", "at 5:75", "pm", "2031-13-45", "at the shop")),
    ],
)
def test_moments(british_time, text, expected):
    moment = parse_moment(text, WEDNESDAY_AT_TWO.timestamp())
    assert (moment and f"{datetime.fromtimestamp(moment):%a %H:%M}") == expected
