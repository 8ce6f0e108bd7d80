"""A planner's YAML file."""

from typing import Any, Literal

from pydantic import Field

from robomem.clients.chat_endpoint import ChatEndpoint
from robomem.models.vlm.settings import VlmSettings


class PlannerFile(VlmSettings):
    """A model that robomem did not train: in this process or, with `endpoint`, behind a server.

    Only this may name an endpoint. A downloaded checkpoint cannot send a key or frames anywhere.
    """

    format: Literal[1] = 1
    model: str = Field(min_length=1)
    endpoint: str | None = None
    key_variable: str = "OPENAI_API_KEY"
    timeout: float = Field(default=120.0, gt=0)
    retries: int = Field(default=2, ge=0, le=10)
    request_fields: dict[str, Any] | None = None  # in place of temperature 0 and max_tokens

    def chat(self) -> ChatEndpoint:
        assert self.endpoint is not None
        fields = self.request_fields
        fields = {"temperature": 0, "max_tokens": self.max_tokens} if fields is None else fields
        return ChatEndpoint(
            self.endpoint, self.model, fields, self.key_variable, self.timeout, self.retries
        )
