"""Definitions and steps that the authoring tests share."""

from voicebox_desktop.harness.tool import parameters

RUNS = {"name": "runs", "fields": {"km": "number", "date": "date", "note": "text"}}
LOG_RUN = {
    "name": "log_run",
    "description": "Log a jog or other outing.",
    "parameters": parameters("note", km="number", note="string"),
    "primitive": "records",
    "bounds": {
        "collection": "runs",
        "action": "add",
        "values": {"km": "{km}", "note": "{note}", "date": "{today}"},
    },
    "phrases": ["log a {km} kilometre run"],
    "reply": "Logged {km} kilometres.",
}


def use(name, primitive, **bounds):
    return {"name": name, "primitive": primitive, "bounds": bounds}


def tool(primitive, bounds, name="helper", **properties):
    return {
        "name": name,
        "description": "Helps.",
        "parameters": parameters(**properties),
        "primitive": primitive,
        "bounds": bounds,
    }


def code(source, *uses, name="helper", **properties):
    return tool("python", {"code": source, "uses": list(uses)}, name, **properties)


TOTAL = code(
    "f\"You have run {sum(run['km'] for run in runs())} kilometres.\"",
    use("runs", "records", collection="runs", action="query"),
    name="total_distance",
) | {"phrases": ["how far have I run"]}


async def make(bench, definition):
    bench.person.answers.append("once")
    result = await bench.call("create_tool", **definition)
    assert result.status == "ok", result.output


async def make_kept(bench, definition, scope="project"):
    await make(bench, definition)
    bench.tools.keep(definition["name"], scope)


def info(bench, name):
    return next(found for found in bench.tools.tools() if found.name == name)
