"""What people commonly track, and the words that they use for it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ..finder import stem

_PAST_TENSES = {
    "ran": "run", "swam": "swim", "swum": "swim", "rode": "ride", "ridden": "ride", "slept": "sleep",
    "drank": "drink", "drunk": "drink", "ate": "eat", "eaten": "eat", "spent": "spend", "felt": "feel",
    "wrote": "write", "written": "write", "drove": "drive", "lent": "lend", "fed": "feed", "woke": "wake",
    "studied": "study", "weigh": "weight", "weighs": "weight", "weighed": "weight", "meditated": "meditation",
    "meditate": "meditation", "meditating": "meditation", "practice": "practise", "practiced": "practise",
}  # fmt: skip


@dataclass(frozen=True)
class Topic:
    collection: str
    noun: str
    """One entry: the run of log_run."""
    words: str
    """Any of them marks a sentence as being about it."""
    fields: Mapping[str, str]
    """Each with the question that asks for it, or none if it may be left out."""
    examples: tuple[str, ...]
    timed: bool = False
    """The time of day matters."""

    @property
    def roots(self) -> set[str]:
        return set(roots(self.words))


_FAR = {"distance": "How far?", "minutes": ""}
TOPICS = (
    Topic("runs", "run", "run jog", _FAR, ("log a 5 kilometre run", "I ran 3 miles yesterday")),
    Topic("walks", "walk", "walk hike", _FAR, ("log a 2 mile walk", "I walked 4 kilometres today")),
    Topic("rides", "ride", "ride cycle bike", _FAR, ("log a 20 kilometre ride", "I cycled 12 miles")),
    Topic("swims", "swim", "swim", _FAR, ("log a 500 metre swim", "I swam 30 lengths")),
    Topic("steps", "steps", "steps", {"steps": "How many steps?"}, ("log 8000 steps", "I did 9500 steps")),
    Topic(
        "weight", "weight", "weight", {"weight": "What is the weight?"}, ("I weigh 75 kilos", "log my weight")
    ),
    Topic(
        *("water", "water", "water drink hydration", {"volume": "How much?"}),
        ("log 2 glasses of water", "I drank half a litre"),
        timed=True,
    ),
    Topic(
        *("sleep", "sleep", "sleep", {"hours": "How many hours?"}),
        ("I slept 8 hours last night", "log 6 hours of sleep"),
    ),
    Topic(
        *("expenses", "expense", "expenses spend paid bought purchases money outgoings"),
        {"amount": "How much was it?", "what": ""},
        ("I spent 12 euros on lunch", "I paid 40 dollars for fuel", "log an expense"),
    ),
    Topic(
        *("books", "book", "books read", {"title": "What is its title?", "author": "", "rating": ""}),
        ("log the book Emma", "I read Dracula and gave it 4 stars"),
    ),
    Topic(
        *("films", "film", "films movies watch", {"title": "What is its title?", "rating": ""}),
        ("log the film Jaws", "I watched Casablanca, 5 stars"),
    ),
    Topic(
        *("meals", "meal", "meals eat food breakfast lunch dinner"),
        {"food": "What did you eat?", "calories": ""},
        ("I had soup for lunch", "I ate a cheese sandwich"),
        timed=True,
    ),
    Topic(
        *("calories", "calories", "calories eat", {"calories": "How many calories?", "food": ""}),
        ("log 600 calories", "I ate 450 calories"),
    ),
    Topic(
        *("mood", "mood", "mood feel", {"rating": "How is it, out of 10?", "feeling": ""}),
        ("log my mood as 7", "I feel cheerful today", "I'm feeling low"),
    ),
    Topic(
        *("blood_pressure", "blood pressure", "blood pressure bp"),
        {"systolic": "What is the top number?", "diastolic": "What is the bottom number?", "pulse": ""},
        ("my blood pressure is 120 over 80",),
        timed=True,
    ),
    Topic(
        *("workouts", "workout", "workouts exercise gym training"),
        {"minutes": "For how long?", "activity": ""},
        ("log a 45 minute workout", "I exercised for an hour"),
    ),
    Topic(
        *("meditation", "meditation", "meditation", {"minutes": "For how long?"}),
        ("I meditated for 10 minutes",),
    ),
    Topic(
        *("medicines", "medicine", "medicines medication meds pills tablets"),
        {"name": "Which medicine?", "dose": ""},
        ("log the medicine aspirin", "I took 200 milligrams of ibuprofen"),
        timed=True,
    ),
)


def roots(text: str) -> list[str]:
    """The same for run, runs and ran, and for push-ups and pushups."""
    words = re.findall(r"[^\W_]+", re.sub(r"'s\b|'|[ _-](?=ups?\b)", "", text.lower()))
    return [stem(_PAST_TENSES.get(word, word)) for word in words]


def topic_of(words: str) -> Topic | None:
    """The topic that all these words are about. "My dog's weight" is not the person's own."""
    said = set(roots(words))
    return next((topic for topic in TOPICS if said and said <= topic.roots), None)
