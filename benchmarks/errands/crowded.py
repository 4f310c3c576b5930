"""The size of a request in a project with 100 more tools and 3,000 files, by the model's own count."""

import json
from dataclasses import replace
from itertools import product
from statistics import median

from benchmarks.errands.errand import Errand
from benchmarks.errands.play import warm
from benchmarks.errands.project import fresh_project
from benchmarks.recognition import print_row
from tests.support.session import ScriptedModel
from voicebox_desktop.harness import ChatRequest, Domain, Tool
from voicebox_desktop.harness.session import Words
from voicebox_desktop.harness.tool import parameters

THINGS = ("invoice", "ticket", "recipe", "playlist", "contact", "parcel", "plant", "book", "trip", "lesson")
VERBS = (
    "archive",
    "share",
    "print",
    "rate",
    "label",
    "merge",
    "translate",
    "approve",
    "duplicate",
    "publish",
)
FILES = {
    f"{thing}s/{thing}-{n}.csv": f"date,{thing},amount\n2026-01-02,a,{n}\n"
    for thing in THINGS
    for n in range(300)
}
CROWDED = Errand("crowded", "", FILES, {}, ())
REQUESTS = (
    "Archive the invoice from the plumber",
    "Could you get the lasagne recipe printed for me?",
    "Why is the sky blue?",
    "What do you make of the trip in trip-12?",
    "Tidy up the wording of my lesson files and tell me which book is overdue",
)


async def count(chat, request: ChatRequest) -> int:
    """The whole prompt, with its cached start and the chat template."""
    client = await chat._model._ready
    tools = [
        {"name": t.name, "description": t.description, "parameters": t.parameters} for t in request.tools
    ]
    messages = [{"role": "system", "content": request.instructions + json.dumps(tools) * bool(tools)}]
    messages += [
        {"role": m.role, "content": m.text} for m in (*getattr(request, "examples", ()), *request.messages)
    ]
    prompt = await client.fetch_json(f"{client._address}/apply-template", {"messages": messages})
    return len(
        (await client.fetch_json(f"{client._address}/tokenize", {"content": prompt["prompt"]}))["tokens"]
    )


async def first_requests(*, guided: bool) -> list[ChatRequest]:
    requests = []
    async with fresh_project(CROWDED, ScriptedModel(guided=guided)) as opened:
        session = opened.session
        for thing in THINGS:
            session.registry.add_domain(Domain(f"{thing}s", f"Work with {thing}s"))
        for thing, verb in product(THINGS, VERBS):
            about = f"{verb.capitalize()} the {thing} of that name."
            tool = Tool(f"{verb}_{thing}", about, parameters(name="string"), lambda _: "Done.", f"{thing}s")
            session.registry.add_tool(replace(tool, origin="authored", examples=[f"{verb} my {thing}"]))
        for words in REQUESTS:
            session.open()
            opened.model.requests.clear()
            await session.respond(Words(words))
            requests += opened.model.requests[:1]
    return requests


async def measure(chat) -> None:
    await warm(CROWDED, chat)
    print_row("way", "requests", "median tokens", "most")
    print_row(*["---"] * 4)
    for way in ("guided", "free"):
        sizes = [await count(chat, request) for request in await first_requests(guided=way == "guided")]
        print_row(way, str(len(sizes)), f"{median(sizes):.0f}", str(max(sizes)))
