"""A scripted model on loopback that speaks each real agent's dialect.

Agents make side requests, so a reply depends on a word in the prompt and on how many tool results
the request holds, never on the order of requests.
"""

import contextlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUMMARY = "The work is complete."
_RESULT = re.compile(
    r'"functionResponse":|"type": "tool_result"|"role": "tool"|"type": "(?:function|custom_tool)_call_output"'
)


@dataclass
class Use:
    name: str
    arguments: dict
    extra: dict = field(default_factory=dict)


class AgentModels:
    def __init__(self):
        self.scripts = {}
        """By the word that selects them: the replies in order, each a `Use` or a text."""
        self.requests = []
        self.status = 200
        self.refused = 0
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.models = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def reply_to(self, request):
        text = json.dumps(request)
        self.requests.append(text)
        word = max((word for word in self.scripts if word in text), key=text.rfind, default=None)
        replies = self.scripts.get(word, [])[len(_RESULT.findall(text)) :]
        if not replies or (isinstance(replies[0], Use) and not request.get("tools")):
            return SUMMARY
        return replies[0]


class _Handler(BaseHTTPRequestHandler):
    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        models, path = self.server.models, self.path.partition("?")[0]
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        dialect = next((speak for ending, speak in _DIALECTS.items() if path.endswith(ending)), None)
        if dialect is None or models.status != 200:
            status = models.status if dialect else 404
            models.refused += bool(dialect)
            error = {"error": {"code": status, "message": "Invalid API key" if dialect else "No such page"}}
            self._send(status, "application/json", json.dumps(error))
            return
        events = dialect(models.reply_to(request), f"call_{len(models.requests)}")
        named = (f"event: {e['type']}\n" if "type" in e else "" for e in events)
        stream = "".join(f"{name}data: {json.dumps(e)}\n\n" for name, e in zip(named, events, strict=True))
        self._send(200, "text/event-stream", stream + "data: [DONE]\n\n" * (dialect is _chat))

    def _send(self, status, content_type, text):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _gemini(reply, _call):
    using = isinstance(reply, Use)
    part = {"functionCall": {"name": reply.name, "args": reply.arguments}} if using else {"text": reply}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def _chat(reply, call):
    delta, finish = {"content": reply}, "stop"
    if isinstance(reply, Use):
        function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": call, "type": "function", "function": function}]}
        finish = "tool_calls"
    choices = ({"delta": {"role": "assistant", **delta}}, {"delta": {}, "finish_reason": finish})
    head = {"id": call, "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    return [{**head, "choices": [{"index": 0, **choice}]} for choice in choices]


def _anthropic(reply, call):
    block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}, "end_turn"
    if isinstance(reply, Use):
        block, stop = {"type": "tool_use", "id": call, "name": reply.name, "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"m{call}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(reply, call):
    if isinstance(reply, Use):
        arguments = json.dumps(reply.arguments)
        item = {"type": "function_call", "call_id": call, "name": reply.name, "arguments": arguments}
        item, streamed = item | reply.extra, []
    else:
        item = {"type": "message", "id": f"m{call}", "role": "assistant", "content": []}
        streamed = [
            {"type": "response.output_item.added", "item": item},
            {"type": "response.output_text.delta", "delta": reply},
        ]
        item = {**item, "content": [{"type": "output_text", "text": reply}]}
    return [
        {"type": "response.created", "response": {"id": call}},
        *streamed,
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": call}},
    ]


_DIALECTS = {
    ":streamGenerateContent": _gemini,
    "/chat/completions": _chat,
    "/messages": _anthropic,
    "/responses": _responses,
}
