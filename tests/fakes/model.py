"""A scripted model behind an OpenAI-style endpoint. It shows that the plumbing works, never that answers are right."""

import contextlib
import inspect
import itertools
import json

from aiohttp import web

from bots.web import listening

API_KEY = "sk-test-key"

_ids = itertools.count(1)


def call(name, /, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"tool_calls": [{"id": f"call_{next(_ids)}", "type": "function", "function": function}]}


def together(*calls):
    return {"tool_calls": [each for message in calls for each in message["tool_calls"]]}


class FakeModel:
    def __init__(self):
        self.requests = []
        self.script = []
        """Each step is text, a message, an HTTP status, or a function of the request that gives one of these."""
        self.otherwise = None
        self.offences = []

    def will(self, *steps):
        self.script += steps

    @property
    def prompts(self):
        return [json.dumps(request["messages"], ensure_ascii=False) for request in self.requests]

    @property
    def last_tool_result(self):
        return next(m["content"] for m in reversed(self.requests[-1]["messages"]) if m["role"] == "tool")

    @contextlib.asynccontextmanager
    async def running(self):
        site = web.Application(client_max_size=50 << 20)
        site.router.add_post("/v1/chat/completions", self._complete)
        async with listening(site, "127.0.0.1", 0) as address:
            self.environment = {
                "AI_PROVIDER": "openai",
                "AI_MODEL": "scripted",
                "AI_API_KEY": API_KEY,
                "AI_BASE_URL": f"{address}/v1",
            }
            yield self
        assert not self.offences

    async def _complete(self, request):
        if request.headers.get("Authorization") != f"Bearer {API_KEY}":
            return _error(401, "Incorrect API key provided")
        self.requests.append(body := await request.json())
        step = self.script.pop(0) if self.script else self.otherwise
        if offence := _broken_history(body["messages"]) or (step is None and "a call that the script does not expect"):
            self.offences.append(offence)
            return _error(400, offence)
        step = step(body) if callable(step) else step
        step = await step if inspect.isawaitable(step) else step
        if isinstance(step, int):
            return _error(step, "Scripted failure")
        message = {"role": "assistant", "content": None} | ({"content": step} if isinstance(step, str) else step)
        reason = message.pop("finish_reason", "tool_calls" if "tool_calls" in message else "stop")
        head = {"id": "completion", "created": 0, "model": body["model"]}
        if body.get("stream"):
            return _streamed(head, message, reason)
        usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
        choice = {"index": 0, "message": message, "finish_reason": reason}
        return web.json_response(head | {"object": "chat.completion", "choices": [choice], "usage": usage})


def _streamed(head, message, reason):
    calls = [each | {"index": index} for index, each in enumerate(message.get("tool_calls", ()))]
    choice = {"index": 0, "delta": message | {"tool_calls": calls or None}, "finish_reason": reason}
    chunk = json.dumps(head | {"object": "chat.completion.chunk", "choices": [choice]})
    return web.Response(text=f"data: {chunk}\n\ndata: [DONE]\n\n", content_type="text/event-stream")


def _broken_history(messages):
    unanswered, role = set(), None
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in unanswered:
                return "a tool result that answers no call"
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            break
        elif message["role"] == "assistant" and not (message.get("content") or message.get("tool_calls")):
            return "an empty assistant message"
        else:
            unanswered = {each["id"] for each in message.get("tool_calls") or ()}
        role = message["role"]
    return "a tool call with no result" if unanswered else "nothing to answer" if role == "assistant" else None


def _error(status, message):
    return web.json_response({"error": {"message": message, "type": "error", "code": None}}, status=status)
