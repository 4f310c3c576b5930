"""The `agents` domain: delegating, following and steering jobs, and the phrases for it."""

import re
from collections.abc import Mapping
from typing import Any

from ..phrases.book import Phrase
from ..registry import Domain
from ..session import Session
from ..text import spoken_list
from ..tool import Call, Hearing, Need, Result, Tool, ToolError, parameters
from . import wording
from .crew import Crew
from .events import JobCard
from .jobs import Jobs, cancel
from .known import AGENTS, PI_ADAPTER, Agent, named, worker

_NAMES = r"(?:claude|cloud code|codex|gemini|open ?code|aider|pie?)"
PATTERNS = (
    rf"\b(?:ask|tell|have|get|let) {_NAMES}\b(?! (?:charts?|to \d))",
    rf"\b(?:hand|give|pass|send)\b.{{1,40}}\bto {_NAMES}\b(?! (?:charts?|places|digits))",
    r"\b(?:claude code|codex|gemini cli|opencode|aider)\b",
    r"\bdelegat(?:e|ed|ing)\b|\bcoding agents?\b|\bharnesses\b",
    r"\b(?:cancel|resume|stop|tell|status of|how(?:'s| is)) (?:the|that) (?:\w+ )?(?:job|agent)\b"
    r"(?! (?:search|hunt|market|offer))",
    r"\b(?:is|has) (?:the|that) (?:job|agent) (?:finished|done|still running)\b",
)
# "Ask Claude to do that" needs the model to say what "that" is.
_REFERS_BACK = re.compile(
    r"(?:\w+ ){1,2}(?:that|this|it|those|them)(?: (?:for me|now|instead|too))?", re.IGNORECASE
)
_THE_JOB = re.compile(r"it|things|(?:the|that|my) (?:job|agent)", re.IGNORECASE)
_TEXT = {"type": "string", "minLength": 1}

Slots = dict[str, Any]


def register(session: Session, crew: Crew, jobs: Jobs) -> None:
    own = _Tools(session, crew, jobs)
    registry = session.registry
    registry.add_domain(Domain("agents", "delegate to coding agents", PATTERNS))
    harness = {"type": "string", "description": ", ".join(name for name in AGENTS if name != PI_ADAPTER)}
    one_job = parameters("job", job="integer")
    for tool in (
        Tool(
            "delegate",
            "Start a coding agent on a task in the workspace, as a background job. It sees only the task.",
            parameters("harness", task=_TEXT, harness=harness),
            own.delegate,
            "agents",
            runs_on="agent",
            needs=own.delegation,
            label="Delegate {task}",
            hearing=Hearing(
                asks={"task": "What should it do?"},
                choices=lambda words: {"harness": [a.id for a in map(named, re.findall(r"\w+", words)) if a]},
            ),
        ),
        Tool(
            "job_status",
            "How the jobs are going.",
            one_job,
            own.status,
            "agents",
            read_only=True,
            label="Check on the jobs",
        ),
        Tool(
            "tell_job",
            "Give a job (by default the newest) more instructions.",
            parameters("job", message=_TEXT, job="integer"),
            own.tell,
            "agents",
            runs_on="agent",
            needs=own.telling,
            label="Tell the job {message}",
        ),
        Tool("cancel_job", "Cancel a job.", one_job, own.cancel, "agents", label="Cancel the job"),
        Tool(
            "resume_job",
            "Let a paused job ask its question again.",
            one_job,
            own.resume,
            "agents",
            label="Resume the job",
        ),
        Tool(
            "list_harnesses",
            "List the coding agents.",
            parameters(),
            own.inventory,
            "agents",
            read_only=True,
            label="Look for coding agents",
        ),
        Tool(
            "use_harness",
            "Choose the active harness.",
            parameters(harness="string"),
            own.use,
            label="Use {harness}",
            hidden=True,
        ),
    ):
        registry.add_tool(tool)

    agents = "[coding] (agents|harnesses)"
    for name, templates, arguments in (
        (
            "list_harnesses",
            [f"(which|what) {agents} (do I have|are installed|are there)", f"list [my|the] {agents}"],
            None,
        ),
        ("use_harness", ["use {who}"], _harness),
        (
            "tell_job",
            ["[also] tell {who} (also to|to also) {message}", "also tell {who} to {message}"],
            own.follow_up,
        ),
        ("tell_job", ["tell {who} to {message}"], own.steering),
        ("delegate", ["(ask|tell|get) {who} to {task}"], _delegation),
        (
            "job_status",
            ["(how is|hows|how are) {who} (going|doing|getting on)", "is {who} (done|finished) [yet]"],
            own.about_job,
        ),
        ("cancel_job", ["(cancel|stop) {who}"], own.about_job),
        ("resume_job", ["(resume|continue) {who}", "resume"], own.paused_job),
    ):
        registry.add_phrase(name, Phrase(templates, arguments=arguments))


def _harness(slots: Slots) -> Mapping[str, Any] | None:
    agent = named(slots["who"])
    return {"harness": agent.id} if agent else None


def _delegation(slots: Slots) -> Mapping[str, Any] | None:
    harness = None if _REFERS_BACK.fullmatch(slots["task"]) else _harness(slots)
    return harness and {**harness, "task": slots["task"]}


class _Tools:
    def __init__(self, session: Session, crew: Crew, jobs: Jobs) -> None:
        self._session = session
        self._crew = crew
        self._jobs = jobs

    def delegation(self, call: Call) -> list[Need]:
        if not call.arguments["task"].strip():
            raise ToolError("The task is empty.")
        agent = self._crew.inventory.pick(call.arguments.get("harness", ""))
        return self._approval(agent, f"hand this task to {agent.name}")

    async def delegate(self, call: Call) -> Result:
        agent = self._crew.inventory.pick(call.arguments.get("harness", ""))
        return _started(self._jobs.start(agent, call.arguments["task"], call.conversation))

    def telling(self, call: Call) -> list[Need]:
        card = self._card(call)
        return self._approval(AGENTS[card.harness], f"pass this on to {card.name}")

    async def tell(self, call: Call) -> Result:
        card, message = self._card(call), call.arguments["message"]
        job = self._jobs.everywhere.get(card.id)
        if job and job.tell(message):
            return Result(
                f"I'll pass that on as soon as {card.name} ends its current turn.", label=f"Told {card.name}"
            )
        if job and job.session.project.id != self._session.project.id:
            raise ToolError(f"{card.name} has just ended its job, in another project.")
        background = f"Your earlier task was: {card.task}\nYou reported: {card.words or card.outcome}\nNow: "
        return _started(self._jobs.start(AGENTS[card.harness], message, call.conversation, background))

    async def status(self, call: Call) -> Result:
        cards = [self._card(call)] if "job" in call.arguments else self._jobs.cards(call.conversation)
        if not cards:
            return Result("There are no jobs.")
        spoken = " ".join(map(wording.status, [card for card in cards if not card.ended] or cards[-1:]))
        return Result("\n\n".join(map(wording.report, cards)), spoken=spoken, untrusted=True)

    async def cancel(self, call: Call) -> Result:
        card = self._card(call)
        if job := self._jobs.everywhere.get(card.id):
            return Result(await cancel(job), label=f"Cancelled {card.name}")
        raise ToolError(
            f"{card.name}'s job has already ended." if card.ended else "Another Voicebox runs that job."
        )

    async def resume(self, call: Call) -> Result:
        wanted = call.arguments.get("job")
        paused = [
            job
            for job in self._jobs.everywhere.values()
            if job.card.state == "paused" and wanted in (None, job.card.id)
        ]
        if not paused:
            raise ToolError("No job is paused.")
        for job in paused:
            job.resume()
        return Result("Resuming.", label="Resumed the job")

    async def inventory(self, call: Call) -> Result:
        inventory = self._crew.inventory
        rows = await inventory.survey()
        lines = [
            " ".join(filter(None, (f"{row.id}:", row.name, row.status, row.version, row.why))) for row in rows
        ]
        usable = [row.name for row in rows if row.choosable and row.id != PI_ADAPTER]
        broken = [row.name for row in rows if row.status == "unrunnable"]
        spoken = [f"You have {spoken_list(usable)}." if usable else "I found no coding agent that runs."]
        if broken:
            spoken.append(f"{spoken_list(broken)} did not answer properly.")
        if inventory.active:
            spoken.append(f"{AGENTS[inventory.active].name} is the active one.")
        if broken or not usable:
            spoken.append("Say “open harnesses” for more.")
        return Result("\n".join([*lines, f"Active: {inventory.active or 'none'}"]), spoken=" ".join(spoken))

    async def use(self, call: Call) -> Result:
        await self._crew.inventory.choose(call.arguments["harness"])
        name = AGENTS[call.arguments["harness"]].name
        return Result(f"{name} is now the active harness.", label=f"Chose {name}")

    def about_job(self, slots: Slots) -> Mapping[str, Any] | None:
        """With no job to be about, "how is it going" is small talk."""
        cards = self._meant(slots["who"])
        return None if not cards else {} if _THE_JOB.fullmatch(slots["who"]) else {"job": cards[-1].id}

    def paused_job(self, slots: Slots) -> Mapping[str, Any] | None:
        paused = [card for card in self._meant(slots.get("who", "it")) if card.state == "paused"]
        return {"job": paused[-1].id} if paused else None

    def follow_up(self, slots: Slots) -> Mapping[str, Any] | None:
        cards = self._meant(slots["who"])
        return {"job": cards[-1].id, "message": slots["message"]} if cards else None

    def steering(self, slots: Slots) -> Mapping[str, Any] | None:
        running = any(not card.ended for card in self._meant(slots["who"]))
        return self.follow_up(slots) if running else None

    def _meant(self, who: str) -> list[JobCard]:
        agent = named(re.sub(r"^the |(?:['’]s)? job$", "", who, flags=re.IGNORECASE))
        if agent is None and not _THE_JOB.fullmatch(who):
            return []
        cards = self._jobs.cards(self._session.conversation)
        return [card for card in cards if agent is None or card.harness == worker(agent.id).id]

    def _card(self, call: Call) -> JobCard:
        cards = [
            card
            for card in self._jobs.cards(call.conversation)
            if call.arguments.get("job") in (None, card.id)
        ]
        if not cards:
            raise ToolError("There is no such job.")
        return cards[-1]

    def _approval(self, agent: Agent, action: str) -> list[Need]:
        self._crew.launch(agent)  # Nobody is asked about an agent that could not start.
        details = ("It may then change ordinary files in the workspace without asking again.",)
        return [Need("delegate", action, f"jobs for {agent.name}", details, agent.warning)]


def _started(card: JobCard) -> Result:
    return Result(
        f"Job {card.id} has started. The user will be told when it ends, so do not wait or check on it.",
        label=f"Handed to {card.name}",
        spoken=f"{card.name} is on it.",
    )
