"""The language model, through litellm."""

import asyncio
import copy
import logging
import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from core.errors import Refusal
from core.missions.turns import ModelMessage
from core.settings import Settings
from core.workspace.rules import AgentLimits

log = logging.getLogger(__name__)

_LITELLM_NAMES = {
    "google": "gemini",
    "grok": "xai",
    "kimi": "moonshot",
    "ollama": "ollama_chat",
    "openai-compatible": "openai",
}
_PASSING_FAULTS = (408, 409, 429)


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""


@dataclass(frozen=True)
class Completion:
    message: ModelMessage
    cut_off: bool

    @property
    def text(self) -> str:
        return str(self.message.get("content") or "").strip()

    @property
    def calls(self) -> list[ToolCall]:
        calls = self.message.get("tool_calls") or ()
        return [ToolCall(c["id"], c["function"].get("name", ""), c["function"].get("arguments", "")) for c in calls]


@dataclass(frozen=True)
class Model:
    name: str
    api_key: str | None = field(default=None, repr=False)
    base_url: str | None = None

    @classmethod
    def from_settings(cls, settings: Settings) -> "Model | None":
        if not settings.ai_model:
            if settings.ai_provider:
                raise Refusal("AI_PROVIDER is set, but AI_MODEL is not. Name the model too.")
            return None
        provider = settings.ai_provider.lower() or ("openai" if settings.ai_base_url else "")
        provider = _LITELLM_NAMES.get(provider, provider)
        key = settings.ai_api_key.get_secret_value() if settings.ai_api_key else None
        if provider == "openai" and settings.ai_base_url:
            key = key or "none"  # local servers need no key, but the client insists on one
        return cls(f"{provider}/{settings.ai_model}".lstrip("/"), key, settings.ai_base_url)

    async def load(self) -> None:
        """Importing litellm takes seconds, so a server does it ahead of the first question."""
        await asyncio.to_thread(_litellm)

    async def complete(
        self, messages: Sequence[ModelMessage], tools: Sequence[dict[str, Any]], limits: AgentLimits
    ) -> Completion:
        await self.load()
        status = 0
        for attempt in range(limits.max_retries + 1):
            await asyncio.sleep((2**attempt - 1) / 2)
            try:
                async with asyncio.timeout(limits.model_seconds):
                    return await self._ask(messages, tools, limits)
            except Exception as error:
                status = 408 if isinstance(error, TimeoutError) else getattr(error, "status_code", 500)
                log.warning("The model call failed (%s): %s", status, self._without_key(str(error))[:500])
                if status < 500 and status not in _PASSING_FAULTS:
                    break
        raise Refusal(_explain(status))

    async def _ask(
        self, messages: Sequence[ModelMessage], tools: Sequence[dict[str, Any]], limits: AgentLimits
    ) -> Completion:
        response = await _litellm().acompletion(
            model=self.name,
            api_key=self.api_key,
            api_base=self.base_url,
            messages=copy.deepcopy(list(messages)),  # litellm rewrites both in place for some providers
            tools=copy.deepcopy(list(tools)) or None,
            max_tokens=limits.max_output_tokens,
            timeout=limits.model_seconds,
            max_retries=0,
        )
        choice = response.choices[0]
        return Completion(choice.message.model_dump(exclude_none=True), choice.finish_reason == "length")

    def _without_key(self, text: str) -> str:
        return text.replace(self.api_key, "…") if self.api_key else text


def _explain(status: int) -> str:
    if status in (401, 403):
        return "The model provider refused the key. An admin should check AI_API_KEY."
    if status == 404:
        return "The model provider does not know this model. An admin should check AI_MODEL and AI_BASE_URL."
    if status < 500 and status not in _PASSING_FAULTS:
        return "The model provider refused the request. An admin will find the reason in the log."
    return "The model provider is not answering. Try again later; commands and plain metric questions still work."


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
    logging.getLogger("LiteLLM").setLevel(logging.ERROR)
    return litellm
