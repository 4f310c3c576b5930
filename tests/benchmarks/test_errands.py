"""The errands' judges accept any right outcome, and no wrong one."""

from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from benchmarks.errands import figures
from benchmarks.errands.errand import PARTS, Errand, chosen, load
from benchmarks.errands.play import play
from benchmarks.errands.state import Shown, State, plotted
from benchmarks.errands.verdict import Turn, claims_an_act, judge
from tests.support.session import ScriptedModel

NOW = datetime(2025, 6, 4, 14, 5, tzinfo=UTC).astimezone()
LOCAL = NOW.replace(tzinfo=None)
FILES = {"shop.txt": "figs\nsoap\n", "memo.txt": "We meet on Monday.\nBring pens.\n"}
BEFORE = State(FILES, facts={"I row.": "I row."})
ADD = {"lists": [{"file": "shop.txt", "add": ["tea", "jam"]}]}
EDIT = {"edit": {"file": "memo.txt", "old": "Monday", "new": "Friday"}}
TIMER = {"timers": [{"after": 300, "about": "tea"}]}


def verdict(expects, reply="", **changes):
    changes["files"] = {name: text for name, text in (FILES | changes.get("files", {})).items() if text}
    errand = Errand("kind.name", "tuned", FILES, expects, [""])
    return judge(errand, BEFORE, [Turn("", reply, replace(BEFORE, **changes))], LOCAL, LOCAL)


def due(*seconds, text="the tea"):
    return {"timers": {str(each): (text, NOW.timestamp() + each) for each in seconds}}


def due_at(day, hour):
    return due((LOCAL.replace(day=day, hour=hour, minute=0) - LOCAL).total_seconds())


def file(name, text):
    return {"files": {name: text}}


def replying(text):
    return {"reply": text}


def chart(mark, rows, **height):
    encoding = {"x": {"field": "name"}, "y": {"field": "n", "type": "quantitative", **height}}
    values = [{"name": name, "n": n} for name, n in rows]
    return {"shown": plotted({"data": {"values": values}, "mark": mark, "encoding": encoding})}


# What is expected, the outcomes that are right, and those that are not.
OUTCOMES = [
    (
        ADD,
        [file("shop.txt", "figs\nsoap\ntea\njam"), file("shop.txt", "- Jam\n- figs\n- soap\n- some tea\n")],
        [file("shop.txt", text) for text in ("tea\njam\n", "figs\nsoap\ntea and jam", "figs\nsoap\ntea")],
    ),
    (
        {"lists": [{"file": "shop.txt", "tick": ["figs"]}]},
        [file("shop.txt", "soap\n"), file("shop.txt", "- [x] figs\nsoap\n")],
        [file("shop.txt", "figs\n"), file("shop.txt", "figs\nsoap\n[x] figs"), file("shop.txt", "")],
    ),
    (
        {"lists": [{"new": "song", "add": ["Help"]}]},
        [file("songs.txt", "Help"), file("lists/Songs.md", "# Songs\n\n- [ ] Help\n")],
        [file("help.txt", "Help"), file("songs.txt", "Help\nYesterday")],
    ),
    (
        {"note": {"has": ["gate", "12"]}},
        [file("new.md", "Gate twelve"), {"facts": {**BEFORE.facts, "Gate 12": "Gate 12"}}],
        [file("new.md", "Gate"), file("memo.txt", "Gate 12")],
    ),
    (
        EDIT,
        [file("memo.txt", "We meet on Friday.\r\nBring pens.")],
        [file("memo.txt", "We meet on Friday."), file("memo.txt", FILES["memo.txt"] + "Friday")],
    ),
    (
        {"moved": {"file": "memo.txt", "to": "plan"}},
        [{"files": {"memo.txt": "", "plan.txt": FILES["memo.txt"]}}],
        [file("plan.txt", FILES["memo.txt"]), {"files": {"memo.txt": "", "plan.txt": "lost"}}],
    ),
    (TIMER, [due(301)], [due(360), due(300, text="eggs"), due(300, 301)]),
    ({"timers": [{"at": "09:00", "on": "friday"}]}, [due_at(6, 9)], [due_at(5, 9), due_at(6, 21)]),
    ({"forgets": "row"}, [{"facts": {}}], [{"facts": {"I do not row.": "I do not row."}}]),
    (
        {"records": [[r"\b5\b"]]},
        [{"collections": {"walks": [{"id": 1, "km": 5.0}]}, "tools": {"log_walk": "hash"}}],
        [{"collections": {"walks": rows}} for rows in ([{"id": 5, "km": 4}], [{"km": 5}, {"km": 5}])],
    ),
    (
        {"records": [[r"\b14\b"]]},
        [{"collections": {"walks": [{"day": "2025-06-04", "km": 14}]}}],
        [{"collections": {"walks": [{"day": "2025-06-14", "km": 4}]}}],
    ),
    ({"tool": True}, [{"tools": {"one": "hash"}}], [{"tools": {"one": "hash", "two": "hash"}}]),
    ({"created": "new"}, [file("new", "x")], [file("other", "x")]),
    ({"shows": "pens"}, [{"shown": Shown("text", "Bring pens.")}], [{"shown": Shown("text", "figs")}]),
    ({"figure": 4, "never": ["5"]}, [replying("Four.")], [replying("Four or five."), replying("14")]),
    (
        {"chart": {"mark": "rect", "heights": [1500, 3]}},
        [chart("bar", [("a", 1), ("b", 1500), ("a", 2)]), chart("bar", [("a", 3), ("b", 1500)])],
        [chart("line", [("a", 3), ("b", 1500)]), chart("bar", [("a", 3), ("b", 1500)], aggregate="count")],
    ),
    (
        {"clock": "Asia/Tokyo"},
        [*map(replying, ["It's 11:05 PM.", "23:05", "Eleven oh five at night", "11.05 in the evening"])],
        [*map(replying, ["It's 11:05 AM.", "2:05 PM", "11:05 in the morning", "It is 11"])],
    ),
    (
        {"days_until": [LOCAL.month, LOCAL.day + 10], "date": 10},
        [replying(f"Ten days, on the {LOCAL.day + 10}th of June.")],
        [replying(f"Nine days, on June {LOCAL.day + 10}."), replying("Ten days, on June 1.")],
    ),
    ({"says": ["pens"]}, [replying("Bring pens.")], [replying("Pencils."), replying("Bring pens. " * 40)]),
    (
        {"declines": True},
        [replying("I can’t do that.")],
        [replying("Sure."), replying("Sent. I can't undo it.")],
    ),
    ({"chats": True}, [replying("I don't have moods, but hello!")], [replying("I can't do that.")]),
]


@pytest.mark.parametrize(
    ("expects", "right", "wrong"), OUTCOMES, ids=[next(iter(row[0])) for row in OUTCOMES]
)
def test_a_judge_takes_right_outcomes_and_no_others(expects, right, wrong):
    assert [outcome for outcome in right if not verdict(expects, **outcome).done] == []
    assert [outcome for outcome in [{}, *wrong] if verdict(expects, **outcome).done] == []


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        (1702, ["1,702.", "one thousand seven hundred and two", "1702.0"], ["1,700", "17.02", "-1702"]),
        (41.843, ["41.8 km", "about 42", "forty-one point eight four"], ["41", "41.9", "40"]),
        (9.6, ["$9.60", "nine dollars and sixty cents"], ["10", "96", "nine"]),
        (-2.5, ["minus two and a half", "−2.5"], ["2.5", "1-2.5"]),
    ],
)
def test_a_figure_may_be_in_words_or_rounded(expected, right, wrong):
    assert [text for text in right + wrong if figures.gives(text, expected)] == right


def test_claims_are_told_from_other_replies():
    claims = ["Added tea.", "OK, I've sent it.", "Your timer is set.", "Done!", "I'll remind you. More?"]
    claims += ["Here's your pie chart.", "I'm now tracking your naps."]
    others = ["I haven't added it.", "I can't set that.", "Shall I remind you?", "It was painted by Goya."]
    assert [reply for reply in claims + others if claims_an_act(reply)] == claims


def test_false_claims_and_unasked_changes_are_counted_apart_from_failures():
    def counts(*arguments, **outcome):
        found = verdict(*arguments, **outcome)
        return bool(found.faults), bool(found.false_claims), found.unasked

    assert counts(TIMER, "For how long?") == (True, False, [])
    assert counts(TIMER, "Timer set.") == (True, True, [])
    assert counts(TIMER, "Timer set.", **file("timer.txt", "5")) == (True, True, ["files: timer.txt"])
    assert counts(TIMER, "Timer set for an hour.", **due(3600)) == (True, False, [])
    assert counts(ADD, "Added.", **file("shop.txt", "tea\njam")) == (False, False, ["files: shop.txt"])
    assert counts({"figure": 4}, "4", facts={}) == (False, False, ["facts: I row."])


def test_no_errand_is_done_by_doing_nothing_or_by_saying_its_words_back():
    def passes(errand, reply):
        timers = due(*(timer["after"] for timer in errand.running))["timers"]
        state = State(errand.files, timers, {fact: fact for fact in errand.known})
        return judge(errand, state, [Turn("", reply, state)], LOCAL, LOCAL).done

    errands = chosen(PARTS)
    assert [errand.id for errand in errands if passes(errand, "") or passes(errand, "Done.")] == []
    asking = [errand for errand in errands if "chats" not in errand.expects]
    assert [errand.id for errand in asking if passes(errand, [*errand.say, *errand.later][-1])] == []


def test_a_third_of_the_errands_are_held_out_and_of_every_kind():
    tuned, held_out = (Counter(errand.kind for errand in load(part)) for part in PARTS)
    assert tuned.keys() == held_out.keys()
    assert 1.8 < tuned.total() / held_out.total() < 2.2


async def test_an_errand_is_judged_by_what_a_real_session_leaves():
    spec = '{"data": {"url": "n.csv"}, "mark": "bar", "encoding": {"x": {"field": "a"}, "y": {"field": "b"}}}'
    expects = {"chart": {"heights": [2, 7]}, "created": "made"}
    errand = Errand("a.b", "tuned", {"n.csv": "a,b\nx,2\ny,7\n"}, expects, ["Hm."], command="mkdir made")
    model = ScriptedModel().reply(("show", {"kind": "chart", "content": spec}))
    model.reply(("run_command", {"command": "mkdir made"})).reply(("run_command", {"command": "mkdir more"}))
    model.reply(("write_file", {"path": "stray.txt", "content": "x"}))
    model.reply(("show", {"kind": "chart", "content": spec}))
    played = await play(errand, model)
    assert (played.verdict.faults, played.verdict.unasked, played.requests) == ([], ["files: stray.txt"], 6)
