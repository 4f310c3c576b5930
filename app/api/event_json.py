"""Events as `ask --json` and the event stream print them."""

from ...audio.events import AudioNotice, StateChanged
from ...harness.agents.events import JobChanged
from ...harness.canvas.events import ArtefactShown
from ...harness.events import (
    Announcement,
    CallEnded,
    CallStarted,
    Failed,
    Notice,
    QuestionAsked,
    ReplyEnded,
    TurnEnded,
    UserSaid,
)
from ...ui.events import Quitting


def event_json(event: object) -> dict[str, object] | None:
    """None for an event that is only the window's business."""
    match event:
        case UserSaid(text=text, spoken=True):
            return {"type": "transcript", "text": text}
        case CallStarted(call, name, arguments):
            return {"type": "tool_call", "id": call, "name": name, "arguments": dict(arguments)}
        case CallEnded(call, name, status, output, ran):
            return {
                "type": "tool_result",
                "id": call,
                "name": name,
                "status": status,
                "output": output,
                "ran": ran,
            }
        case ArtefactShown():
            return {"type": "artefact", "id": event.id, "title": event.title, "kind": event.kind}
        case JobChanged(job) if job.ended:
            return {
                "type": "job",
                "id": job.id,
                "harness": job.harness,
                "state": job.state,
                "text": job.outcome,
            }
        case ReplyEnded(text=text):
            return {"type": "reply", "text": text}
        case Notice(code, text) | AudioNotice(code, text):
            return {"type": "notice", "code": code, "text": text}
        case Announcement(text=text):
            return {"type": "notice", "code": "announcement", "text": text}
        case Failed(code, text):
            return {"type": "error", "code": code, "text": text}
        case QuestionAsked(question):
            return {"type": "question", "asker": question.asker, "text": question.spoken}
        case StateChanged(state=state):
            return {"type": "state", "state": state.value}
        case TurnEnded(outcome):
            return {"type": "done", "outcome": outcome}
        case Quitting():
            return {"type": "quitting"}
    return None
