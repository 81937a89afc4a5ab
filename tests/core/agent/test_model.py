"""The real litellm, against each provider's wire format."""

import asyncio
import json
import socket
from urllib.parse import urlsplit

import pytest

from core.agent.history import tool_result
from core.agent.model import Model, ModelFailure
from core.agent.providers import Endpoint
from core.agent.trial import try_out
from core.errors import Refusal
from core.settings import Settings
from core.store.columns import dumps
from core.workspace.rules import AgentLimits
from tests.fakes.model import call
from tests.fakes.providers import ANSWER, ARGUMENTS, KEY, RESULT, FakeProviders

MODELS = {
    "openai": "gpt-4o",
    "anthropic": "claude-sonnet-4-5",
    "gemini": "gemini-3-pro-preview",
    "bedrock": "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
    "ollama": "a-local-model",
}
ASKED = [{"role": "system", "content": "Be an analyst."}, {"role": "user", "content": "How many?"}]
PARAMETERS = {"type": "object", "properties": {"sql": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "run_sql", "description": "Run SQL.", "parameters": PARAMETERS}}]
ONCE = AgentLimits(max_retries=0)


@pytest.fixture
async def fake(monkeypatch):
    """Any other connection is stopped before it is made, and fails the test."""
    elsewhere, connect, resolve = [], socket.socket.connect, socket.getaddrinfo
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_REGION_NAME", "us-east-1")
    async with FakeProviders().running() as providers:

        def check(host, port):
            if (host, port) != ("127.0.0.1", urlsplit(providers.address).port):
                elsewhere.append((host, port))
                raise OSError("not the fake")

        monkeypatch.setattr(socket.socket, "connect", lambda self, to: check(*to[:2]) or connect(self, to))
        monkeypatch.setattr(socket, "getaddrinfo", lambda h, p, *a, **k: check(h, p) or resolve(h, p, *a, **k))
        yield providers
    assert not elsewhere


def at(fake, provider, name=None, key=KEY):
    return Model(Endpoint.named(provider, name or MODELS[provider], fake.address), key)


async def stored_after_a_call(model):
    first = await model.complete(ASKED, TOOLS, ONCE)
    (made,) = first.calls
    assert (made.name, json.loads(made.arguments), first.text) == ("run_sql", ARGUMENTS, "")
    return json.loads(dumps([*ASKED, first.message, tool_result(made.id, RESULT)]))


@pytest.mark.parametrize("provider", MODELS)
async def test_a_stored_round_trip_keeps_its_reasoning_and_breaks_no_other_provider(fake, provider):
    history = await stored_after_a_call(at(fake, provider))
    for other in MODELS:
        resumed = await at(fake, other).complete(history, TOOLS, ONCE)
        assert (resumed.text, resumed.tokens.input, resumed.tokens.output) == (ANSWER, 100, 10)
        assert ("signed_" in json.dumps(fake.bodies[-1])) == (other == provider)
        assert resumed.tokens.cache_read == (80 if other == "anthropic" else 0)


@pytest.mark.parametrize("provider", ["deepseek", "openrouter", "kimi", "groq", "mistral", "grok", "openai-compatible"])
async def test_providers_that_speak_as_openai_does(fake, provider):
    model = at(fake, provider, "some-model")
    assert (await model.complete(await stored_after_a_call(model), TOOLS, ONCE)).text == ANSWER


async def test_a_hosted_agent_gets_everything_in_one_message_and_calls_tools_as_text(fake):
    model = at(fake, "agentcore", "arn:aws:bedrock-agentcore:us-east-1:123456789012:runtime/analyst")
    assert (await model.complete(await stored_after_a_call(model), TOOLS, ONCE)).text == ANSWER


@pytest.mark.parametrize("reported", [5, 32_768])
async def test_a_prompt_that_ollama_cut_short_is_not_answered(fake, reported):
    fake.prompt_tokens = reported
    with pytest.raises(Refusal, match="does not fit"):
        await at(fake, "ollama").complete(ASKED, TOOLS, ONCE)


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])
async def test_a_key_in_the_environment_does_not_go_to_another_address(fake, monkeypatch, provider):
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", KEY)
    with pytest.raises(ModelFailure, match="refused the key"):
        await at(fake, provider, key=None).complete(ASKED, TOOLS, ONCE)


async def test_prices_come_from_the_bundled_table(fake):
    assert (await at(fake, "openai").listed_price()).output == pytest.approx(10)
    assert (await at(fake, "bedrock").listed_price()).cache_read > 0
    assert await at(fake, "ollama", "gpt-4o").listed_price() is None


async def test_one_deadline_covers_the_retries(model):
    released = asyncio.Event()
    model.will(503, lambda _: released.wait())
    with pytest.raises(ModelFailure, match="not answering"):
        await Model.from_settings(Settings.read(model.environment)).complete(
            ASKED, [], AgentLimits(max_retries=10, model_seconds=1)
        )
    released.set()
    assert len(model.requests) <= 2


async def test_a_trial_tells_a_capable_model_from_one_that_is_not(model):
    tried = Model.from_settings(Settings.read(model.environment))
    model.will("OK", call("report", word="heron"), lambda request: request["messages"][0]["content"][:30])
    assert [finding.passed for finding in await try_out(tried)] == [True, True, True]
    model.otherwise = "OK"
    assert [finding.passed for finding in await try_out(tried)] == [True, False, False]
