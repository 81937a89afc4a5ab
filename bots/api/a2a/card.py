"""A published schedule's agent card."""

from typing import Any

from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentInterface,
    AgentSkill,
    HTTPAuthSecurityScheme,
    SecurityRequirement,
    SecurityScheme,
    StringList,
)
from a2a.utils.constants import PROTOCOL_VERSION_0_3, PROTOCOL_VERSION_1_0, TransportProtocol

from bots.api.a2a.parts import MEDIA_TYPES, TEXT
from scheduler.published import RUN
from scheduler.schedule import Schedule

_SCHEME = "sayso"
_HOW = (
    f'Send the text "{RUN}" to get it as of now, worked out with your own access to the data. It takes no questions or '
    "parameters: any other text is refused."
)


def agent_card(schedule: Schedule, url: str) -> dict[str, Any]:
    assert schedule.publication
    title, description = schedule.outline.title, f"{schedule.description} {_HOW}"
    token = HTTPAuthSecurityScheme(scheme="bearer", description="A Sayso token. One that can only read is enough.")
    card = AgentCard(
        name=title,
        description=description,
        version=schedule.publication.id,
        supported_interfaces=[
            AgentInterface(url=url, protocol_binding=TransportProtocol.JSONRPC.value, protocol_version=version)
            for version in (PROTOCOL_VERSION_1_0, PROTOCOL_VERSION_0_3)
        ],
        capabilities=AgentCapabilities(streaming=False, push_notifications=False),
        security_schemes={_SCHEME: SecurityScheme(http_auth_security_scheme=token)},
        security_requirements=[SecurityRequirement(schemes={_SCHEME: StringList()})],
        default_input_modes=[TEXT],
        default_output_modes=MEDIA_TYPES,
        skills=[AgentSkill(id=RUN, name=title, description=description, tags=["data", "brief"], examples=[RUN])],
    )
    return agent_card_to_dict(card)
