"""The language model, through litellm."""

import asyncio
import gc
import logging
import os
import threading
import warnings
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.request import getproxies

from pydantic_core import from_json, to_json

from core.agent.messages import as_one_message, to_send, to_store
from core.agent.providers import Endpoint
from core.errors import Refusal
from core.logs import Harmless
from core.missions.turns import ModelMessage
from core.settings import Settings
from core.store.columns import dumps
from core.workspace.rules import AgentLimits, Price

log = logging.getLogger(__name__)

_PASSING_FAULTS = (408, 409, 429)
_OLLAMA_CONTEXT = 32_768
_TOO_MUCH = (
    "This conversation does not fit in the model's context. Say “new” to start afresh, "
    "or ask an admin to raise the context size."
)


class ModelFailure(Refusal):
    def __init__(self, status: int) -> None:
        self.is_outage = status >= 500 or status in _PASSING_FAULTS
        self.is_about_key = status in (401, 403)
        self.stops_everyone = self.is_outage or self.is_about_key or status in (402, 404)
        if self.is_outage:
            text = "is not answering. Try again later; commands and plain metric questions still work."
        elif self.is_about_key:
            text = "refused the key. An admin should check AI_API_KEY, or the key that was saved with the model."
        elif status == 404:
            text = "does not know this model. An admin should check its name and address."
        else:
            text = "refused the request. An admin will find its status in the log, and can try `sayso model check`."
        super().__init__(f"The model provider {text}")


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""


@dataclass(frozen=True)
class Tokens:
    input: int
    """The cached ones included."""
    output: int
    cache_read: int = 0
    cache_write: int = 0


@dataclass(frozen=True)
class Completion:
    message: ModelMessage
    cut_off: bool
    tokens: Tokens

    @property
    def text(self) -> str:
        return str(self.message.get("content") or "").strip()

    @property
    def calls(self) -> list[ToolCall]:
        calls = self.message.get("tool_calls") or ()
        return [ToolCall(c["id"], c["function"].get("name", ""), c["function"].get("arguments", "")) for c in calls]


@dataclass(frozen=True)
class Model:
    endpoint: Endpoint
    api_key: str | None = field(default=None, repr=False)

    @classmethod
    def from_settings(cls, settings: Settings) -> "Model | None":
        if not settings.ai_model:
            if settings.ai_provider:
                raise Refusal("AI_PROVIDER is set, but AI_MODEL is not. Name the model too.")
            return None
        endpoint = Endpoint.named(
            settings.ai_provider, settings.ai_model, settings.ai_base_url, settings.ai_context_tokens
        )
        return cls(endpoint, settings.ai_api_key.get_secret_value() if settings.ai_api_key else None)

    @property
    def name(self) -> str:
        return self.endpoint.name

    async def listed_price(self) -> Price | None:
        """From the table that comes with litellm."""
        await load_litellm()
        table, endpoint = _litellm().model_cost, self.endpoint
        entry = table.get(endpoint.name) or table.get(endpoint.model) or {}
        if not entry.get("litellm_provider", "").startswith(endpoint.provider):
            return None
        names = {
            "input": "input_cost_per_token",
            "output": "output_cost_per_token",
            "cache_read": "cache_read_input_token_cost",
            "cache_write": "cache_creation_input_token_cost",
        }
        found = {ours: entry[theirs] * 1e6 for ours, theirs in names.items() if entry.get(theirs) is not None}
        return Price(**found) if {"input", "output"} <= found.keys() else None

    async def complete(
        self, messages: Sequence[ModelMessage], tools: Sequence[dict[str, Any]], limits: AgentLimits
    ) -> Completion:
        await load_litellm()
        try:
            async with asyncio.timeout(limits.model_seconds):
                return await self._keep_asking(messages, tools, limits)
        except TimeoutError:
            log.warning("%s gave no answer in %s seconds", Harmless(self.name), limits.model_seconds)
            raise ModelFailure(408) from None

    async def _keep_asking(
        self, messages: Sequence[ModelMessage], tools: Sequence[dict[str, Any]], limits: AgentLimits
    ) -> Completion:
        for attempt in range(limits.max_retries + 1):
            await asyncio.sleep((2**attempt - 1) / 2)
            try:
                return await self._ask(messages, tools, limits)
            except Refusal:
                raise
            except _litellm().ContextWindowExceededError:
                raise Refusal(_TOO_MUCH) from None
            except Exception as error:
                status = getattr(error, "status_code", 500)
                said = self._without_key(str(error))[:500]  # a command shows this, and the server's log does not
                log.warning(
                    "The call to %s failed (%s, %s): %s",
                    Harmless(self.name),
                    status,
                    Harmless(type(error).__name__),
                    said,
                )
                if not (failure := ModelFailure(status)).is_outage:
                    break
        raise failure

    async def _ask(
        self, messages: Sequence[ModelMessage], tools: Sequence[dict[str, Any]], limits: AgentLimits
    ) -> Completion:
        endpoint = self.endpoint
        request: dict[str, Any] = {"messages": to_send(messages, endpoint)}
        size = len(dumps([[[each.get("content"), each.get("tool_calls")] for each in messages], tools]))
        if endpoint.is_hosted_agent:
            request["messages"] = as_one_message(request["messages"], tools)
        else:  # litellm rewrites the tools in place for some providers
            request |= {"tools": from_json(to_json(tools)) or None, "max_tokens": limits.max_output_tokens}
        if endpoint.provider == "ollama":
            # Of a model that is not in its table, litellm asks the Ollama on this machine, whatever the address.
            _litellm().model_cost.setdefault(endpoint.route, {"litellm_provider": "ollama_chat", "mode": "chat"})
            request["num_ctx"] = endpoint.context_tokens or _OLLAMA_CONTEXT
            if size // 4 > request["num_ctx"]:
                raise Refusal(_TOO_MUCH)
        response = await _litellm().acompletion(
            model=endpoint.route, timeout=limits.model_seconds, max_retries=0, **self._access(), **request
        )
        choice, tokens = response.choices[0], _tokens(response, size)
        # Ollama drops what does not fit without a word, and only the count gives it away.
        if "num_ctx" in request and not size // 10 <= tokens.input < request["num_ctx"]:
            raise Refusal(_TOO_MUCH)
        message = to_store(choice.message.model_dump(exclude_none=True), tools, endpoint)
        return Completion(message, choice.finish_reason == "length", tokens)

    def _access(self) -> dict[str, str | None]:
        """litellm fills in a missing key or address from the environment, and would pair it with the other one."""
        endpoint = self.endpoint
        if endpoint.is_aws:  # AgentCore ignores api_base
            return {"api_key": self.api_key, "aws_bedrock_runtime_endpoint": endpoint.base_url}
        if self.api_key:
            return {"api_key": self.api_key, "api_base": endpoint.address}
        return {"api_key": "none", "api_base": endpoint.base_url} if endpoint.base_url else {}

    def _without_key(self, text: str) -> str:
        return text.replace(self.api_key, "…") if self.api_key else text


def _tokens(response: Any, prompt_size: int) -> Tokens:
    """Estimated if the server counts none, or it would be outside every budget."""
    usage = getattr(response, "usage", None)
    if not (usage and usage.prompt_tokens):
        return Tokens(prompt_size // 4, len(response.choices[0].message.model_dump_json(exclude_none=True)) // 4)
    cache_read = getattr(usage.prompt_tokens_details, "cached_tokens", None) or 0
    cache_write = getattr(usage, "cache_creation_input_tokens", None) or 0
    return Tokens(usage.prompt_tokens, usage.completion_tokens or 0, cache_read, cache_write)


async def load_litellm() -> None:
    """Importing it takes seconds, so a server does it ahead of the first question."""
    if not (loading := _loading()).done():
        await asyncio.wrap_future(loading)


@cache
def _loading() -> Future[None]:
    """In one thread, however many wait for it, and in one that a process that is stopping need not wait for."""
    loading: Future[None] = Future()
    loading.set_running_or_notify_cancel()  # so that one waiter cannot cancel it for all

    def load() -> None:
        try:
            _litellm()
        finally:
            loading.set_result(None)

    threading.Thread(target=load, name="litellm", daemon=True).start()
    return loading


@cache
def _litellm() -> Any:
    # Without these, importing it downloads a price list and reads any .env file nearby.
    os.environ.update(
        LITELLM_OFFLINE_MODE="true",
        LITELLM_LOCAL_MODEL_COST_MAP="True",
        LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
        LITELLM_MODE="PRODUCTION",
    )
    warnings.filterwarnings("ignore", message=".*`ReadOnly` qualifier")  # pydantic, about litellm's own types
    import litellm

    litellm.disable_hf_tokenizer_download = True
    litellm.suppress_debug_info = True
    litellm.disable_aiohttp_trust_env = not getproxies()  # or it would look for one, in a thread, at every call
    # It prices each reply and builds a record of it for callbacks, which is half of a call's work. Sayso uses neither.
    for unused in ("update_response_metadata", "dispatch_success_logging"):
        setattr(litellm.utils, unused, lambda *_, **__: None)
    for name in ("LiteLLM", "LiteLLM Proxy", "LiteLLM Router"):
        logging.getLogger(name).setLevel(logging.ERROR)
        logging.getLogger(name).handlers.clear()  # its own would bypass the server's formatter
    gc.freeze()  # or each full collection would walk its half a million objects
    return litellm
