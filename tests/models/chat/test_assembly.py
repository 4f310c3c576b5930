import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.model_server import chunk
from voicebox_desktop.models.chat.openai_format import CompletionReply
from voicebox_desktop.models.chat.reasoning import ReasoningFilter
from voicebox_desktop.models.chat.reply import CUT_OFF, MALFORMED

CALLS = st.lists(
    st.tuples(
        st.sampled_from(["read", "write"]), st.dictionaries(st.text(), st.text() | st.integers(), max_size=3)
    ),
    min_size=1,
    max_size=4,
)
PROSE = st.text("ab <>/tk\n", max_size=12)


def cut(data, text):
    inner = data.draw(st.sets(st.integers(0, len(text))))
    return [text[start:end] for start, end in itertools.pairwise(sorted({0, len(text), *inner}))]


def fragment(name=None, arguments="", **fields):
    return {**fields, "function": {"name": name, "arguments": arguments}}


def assemble(*fragments, finish="stop"):
    reply = CompletionReply("model")
    for piece in fragments:
        reply.feed(chunk(tool_calls=[piece]))
    reply.feed(chunk(finish))
    return reply.message().calls


def filtered(pieces):
    prose = ReasoningFilter()
    return "".join([*map(prose.feed, pieces), prose.flush()])


@given(
    CALLS,
    st.sampled_from(["counted", "always zero", "missing"]),
    st.sampled_from(["first", "late", "every piece", "missing"]),
    st.booleans(),
    st.data(),
)
def test_each_call_comes_out_once_however_a_server_numbers_it(calls, indexes, ids, repeats_name, data):
    fragments = []
    for number, (name, arguments) in enumerate(calls):
        pieces = ["", *cut(data, json.dumps(arguments))]
        with_id = {"first": [0], "late": [len(pieces) - 1], "every piece": range(len(pieces)), "missing": []}
        index = {"counted": number, "always zero": 0, "missing": None}[indexes]
        for position, piece in enumerate(pieces):
            call_id = f"id{number}" if position in with_id[ids] else None
            named = position == 0 or repeats_name
            fragments.append(fragment(name if named else None, piece, index=index, id=call_id))
    assembled = assemble(*fragments)
    assert [(call.name, call.arguments) for call in assembled] == calls
    assert len({call.id for call in assembled} - {""}) == len(calls)
    assert ids == "missing" or [call.id for call in assembled] == [f"id{n}" for n in range(len(calls))]


@given(CALLS, st.sampled_from(["index", "id"]), st.data())
def test_interleaved_calls_keep_their_own_arguments(calls, told_apart_by, data):
    labels = [{told_apart_by: n if told_apart_by == "index" else f"id{n}"} for n in range(len(calls))]
    pieces = [cut(data, json.dumps(arguments)) for _, arguments in calls]
    order = data.draw(st.permutations([n for n, own in enumerate(pieces) for _ in own]))
    assembled = assemble(
        *(fragment(name, **label) for (name, _), label in zip(calls, labels, strict=True)),
        *(fragment(None, pieces[n].pop(0), **labels[n]) for n in order),
    )
    assert [(call.name, call.arguments) for call in assembled] == calls


def test_calls_that_share_an_id_get_one_each():
    first, second = assemble(fragment("a", '{"x": 1}', id="0"), fragment("a", '{"x": 2}', id="0"))
    assert (first.arguments, second.arguments) == ({"x": 1}, {"x": 2})
    assert first.id != second.id


def test_a_call_sent_again_whole_is_one_call():
    whole = fragment("a", '{"x": 1}', id="c", index=0)
    assert len(assemble(whole, whole)) == 1


@pytest.mark.parametrize(
    ("sent", "arguments"),
    [
        ({"x": 1}, {"x": 1}),
        (json.dumps('{"x": 1}'), {"x": 1}),
        ('{"x": "a\nb"}', {"x": "a\nb"}),
        ("", {}),
        (None, {}),
    ],
)
def test_arguments_are_taken_in_any_usable_form(sent, arguments):
    [call] = assemble(fragment("a", sent))
    assert (call.arguments, call.problem) == (arguments, None)


@pytest.mark.parametrize("arguments", ['{"content": "half', ""])
def test_only_the_call_that_was_cut_off_is_unusable(arguments):
    calls = assemble(fragment("a", "{}", index=0), fragment("b", arguments, index=1), finish="length")
    assert [call.problem for call in calls] == [None, CUT_OFF]


@pytest.mark.parametrize("arguments", ["{oops}", "[1]", "[" * 5000], ids=["broken", "list", "deep"])
def test_malformed_arguments_are_unusable(arguments):
    assert assemble(fragment("a", arguments))[0].problem == MALFORMED


@given(PROSE, PROSE, PROSE, st.sampled_from(["think", "thinking", "thought"]), st.booleans(), st.data())
def test_reasoning_is_dropped_wherever_the_chunks_are_cut(before, thought, after, tag, closed, data):
    text = f"{before}<{tag}>secret{thought}" + (f"</{tag}>{after}" if closed else "")
    assert filtered(cut(data, text)) == (before + after * closed).lstrip()


@pytest.mark.parametrize("text", ["1 < 2 and <thin air", "It ends in <thi", "Use the `<think>` tag."])
def test_text_that_only_resembles_reasoning_is_kept(text):
    assert filtered(text) == text
