"""Five providers' wire formats. Each calls a tool with reasoning attached, and refuses a broken history."""

import contextlib
import json

from aiohttp import web

from bots.web import listening

KEY = "dummy-key"
ARGUMENTS = {"sql": "SELECT 1"}
ANSWER, RESULT = "It is one.", "n=1"


class FakeProviders:
    def __init__(self):
        self.bodies = []
        self.prompt_tokens = 100

    @contextlib.asynccontextmanager
    async def running(self):
        site = web.Application()
        site.router.add_post("/{path:.*}", self._handle)
        async with listening(site, "127.0.0.1", 0) as self.address:
            yield self

    async def _handle(self, request):
        routes = {
            "/chat/completions": (_openai, "Authorization"),
            "/v1/messages": (_anthropic, "x-api-key"),
            ":generateContent": (_gemini, "x-goog-api-key"),
            "/converse": (_bedrock, "Authorization"),
            "/api/chat": (self._ollama, "Authorization"),
            "/invocations": (_agentcore, "Authorization"),
        }
        found = [route for end, route in routes.items() if request.path.endswith(end)]
        if not found:
            return web.json_response({"error": {"message": request.path}}, status=404)
        answer, header = found[0]
        if request.headers.get(header, "").removeprefix("Bearer ") != KEY:
            return web.json_response({"error": {"message": "wrong key"}}, status=401)
        self.bodies.append(body := await request.json())
        text, own = json.dumps(body), f"signed{answer.__name__}"
        try:
            assert "written_by" not in text
            assert text.count("signed_") == text.count(own), "another provider's reasoning"
            return web.json_response(answer(body, RESULT in text, own))
        except (AssertionError, LookupError) as error:
            return web.json_response({"error": {"message": repr(error)}}, status=400)

    def _ollama(self, body, answered, own):
        assert body["options"]["num_ctx"] >= 8192
        message = {
            "content": "",
            "thinking": own,
            "tool_calls": [{"function": {"name": "run_sql", "arguments": ARGUMENTS}}],
        }
        if answered:
            assert body["messages"][2]["tool_calls"][0]["function"]["arguments"] == ARGUMENTS
            message = {"content": ANSWER}
        counts = {"prompt_eval_count": self.prompt_tokens, "eval_count": 10}
        return {"model": body["model"], "message": {"role": "assistant", **message}, "done": True, **counts}


def _openai(body, answered, own):
    assert body["tools"][0]["function"]["name"] == "run_sql"
    function = {"name": "run_sql", "arguments": json.dumps(ARGUMENTS)}
    message = {"reasoning_content": own, "tool_calls": [{"id": "call_1", "type": "function", "function": function}]}
    if answered:
        _, _, asked, result = body["messages"]
        assert asked["tool_calls"][0]["id"] == result["tool_call_id"]
        assert len(result["tool_call_id"]) <= 40
        assert asked.keys() <= {"role", "content", "tool_calls", "reasoning_content", "provider_specific_fields"}
        message = {"content": ANSWER}
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "model": body["model"],
        "choices": [choice],
        "usage": usage,
    }


def _anthropic(body, answered, own):
    assert body["tools"][0]["input_schema"]
    assert body["system"][-1]["cache_control"] == {"type": "ephemeral"}
    thinking = {"type": "thinking", "thinking": "Count.", "signature": own}
    content = [thinking, {"type": "tool_use", "id": "toolu_1", "name": "run_sql", "input": ARGUMENTS}]
    if answered:
        _, asked, result = body["messages"]
        assert asked["content"][-1]["id"] == result["content"][0]["tool_use_id"]
        assert asked["content"][-1]["id"] != "toolu_1" or asked["content"][0] == thinking
        content = [{"type": "text", "text": ANSWER}]
    usage = {"input_tokens": 20, "cache_read_input_tokens": 80, "output_tokens": 10}
    head = {"id": "1", "type": "message", "role": "assistant", "model": body["model"], "stop_reason": "end_turn"}
    return head | {"content": content, "usage": usage}


def _gemini(body, answered, own):
    assert "run_sql" in json.dumps(body["tools"])
    parts = [{"functionCall": {"name": "run_sql", "args": ARGUMENTS}, "thoughtSignature": own}]
    if answered:
        _, asked, result = body["contents"]
        assert asked["parts"][-1]["thoughtSignature"]
        part = result["parts"][0]
        assert (part.get("function_response") or part["functionResponse"])["name"] == "run_sql"
        parts = [{"text": ANSWER}]
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": usage,
    }


def _bedrock(body, answered, own):
    assert body["toolConfig"]["tools"][0]["toolSpec"]["name"] == "run_sql"
    assert "cachePoint" in body["system"][-1]
    thinking = {"reasoningContent": {"reasoningText": {"text": "Count.", "signature": own}}}
    content = [thinking, {"toolUse": {"toolUseId": "tooluse_1", "name": "run_sql", "input": ARGUMENTS}}]
    if answered:
        _, asked, result = body["messages"]
        used = asked["content"][-1]["toolUse"]["toolUseId"]
        assert used == result["content"][0]["toolResult"]["toolUseId"]
        assert used != "tooluse_1" or asked["content"][0] == thinking
        content = [{"text": ANSWER}]
    usage = {"inputTokens": 100, "outputTokens": 10, "totalTokens": 110}
    return {"output": {"message": {"role": "assistant", "content": content}}, "stopReason": "end_turn", "usage": usage}


def _agentcore(body, answered, _own):
    assert all(part in body["prompt"] for part in ("run_sql", "Be an analyst", "How many?"))
    call = f"<tool_call>{json.dumps({'name': 'run_sql', 'arguments': ARGUMENTS})}</tool_call>"
    return {"result": {"role": "assistant", "content": [{"text": ANSWER if answered else call}]}}
