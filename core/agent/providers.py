"""The providers that Sayso knows by name, and what tells one model from another."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from core.errors import Refusal

_ALIASES = {"google": "gemini", "grok": "xai", "kimi": "moonshot", "ollama_chat": "ollama"}
_ADDRESSES = {
    "anthropic": "https://api.anthropic.com",
    "deepseek": "https://api.deepseek.com",
    "gemini": "https://generativelanguage.googleapis.com/v1beta",
    "groq": "https://api.groq.com/openai/v1",
    "mistral": "https://api.mistral.ai/v1",
    "moonshot": "https://api.moonshot.ai/v1",
    "ollama": "http://localhost:11434",
    "openai": "https://api.openai.com/v1",
    "openrouter": "https://openrouter.ai/api/v1",
    "xai": "https://api.x.ai/v1",
}
_ROUTES = {"ollama": "ollama_chat", "bedrock-agent": "bedrock/agent", "agentcore": "bedrock/agentcore"}
_HOSTED_AGENTS = ("bedrock-agent", "agentcore")
_AWS = ("bedrock", *_HOSTED_AGENTS)

KNOWN = (*_ADDRESSES, *_AWS)


@dataclass(frozen=True)
class Endpoint:
    provider: str
    model: str
    base_url: str | None = None
    context_tokens: int | None = None

    @classmethod
    def named(cls, provider: str, model: str, base_url: str | None, context_tokens: int | None = None) -> "Endpoint":
        if not provider and not base_url:
            provider, _, model = model.partition("/")
        if not model:
            raise Refusal("Name the model's provider too (AI_PROVIDER), such as anthropic or openai.")
        provider = provider.lower() or "openai-compatible"
        if provider == "openai-compatible":
            if not base_url:
                raise Refusal("An OpenAI-compatible endpoint needs its address, such as http://localhost:8000/v1.")
            provider = "openai"
        if base_url and not _is_plain_address(base_url):
            raise Refusal("The model's address must start with http:// or https://, and hold no password or query.")
        return cls(_ALIASES.get(provider, provider), model, base_url and base_url.rstrip("/"), context_tokens)

    @property
    def name(self) -> str:
        return f"{self.provider}/{self.model}"

    @property
    def route(self) -> str:
        """Its name in litellm."""
        return f"{_ROUTES.get(self.provider, self.provider)}/{self.model}"

    @property
    def address(self) -> str | None:
        return self.base_url or _ADDRESSES.get(self.provider)

    @property
    def destination(self) -> str:
        """What a key is saved for, and the only place that it is sent."""
        return f"{self.provider} at {self.address}" if self.address else self.provider

    @property
    def is_aws(self) -> bool:
        return self.provider in _AWS

    @property
    def is_hosted_agent(self) -> bool:
        """litellm sends these one message and no tools."""
        return self.provider in _HOSTED_AGENTS


def _is_plain_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and "@" not in parts.netloc and not parts.query
