"""What stands behind the Memory page."""

from ...harness.store.database import Database
from ...harness.store.facts import MAX_FACT_CHARACTERS, AllFacts, Fact
from ...harness.store.projects import ProjectStore
from ...harness.store.wordings import Wordings
from ...ui.preference_commands import Remembered
from ..errors import Failure


class Memory:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def facts(self) -> list[Remembered]:
        names = {project.id: project.name for project in ProjectStore(self._db).all()}

        def detail(fact: Fact) -> str:
            place = "Every project" if fact.project is None else names[fact.project]
            return place + " · may come from a page or another program" * bool(fact.untrusted)

        return [Remembered(fact.id, fact.text, detail(fact)) for fact in AllFacts(self._db).newest()]

    async def correct_fact(self, fact: int, text: str) -> None:
        text = " ".join(text.split())
        if not 0 < len(text) <= MAX_FACT_CHARACTERS:
            raise Failure(f"A fact has from one word to {MAX_FACT_CHARACTERS:,} characters.")
        if not AllFacts(self._db).correct(fact, text):
            raise Failure("That is remembered already, or this fact has been forgotten meanwhile.")

    async def forget_fact(self, fact: int) -> None:
        AllFacts(self._db).remove(fact)

    async def wordings(self) -> list[Remembered]:
        return [
            Remembered(each.id, each.words, f"Means: {each.meant}") for each in Wordings(self._db).newest()
        ]

    async def forget_wording(self, wording: int) -> None:
        Wordings(self._db).remove(wording)
