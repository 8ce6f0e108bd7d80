"""Another openpi server as the executor of this one."""

from typing import Any

from numpy.typing import ArrayLike

from robomem.agent.settings.policies import Server
from robomem.core.conventions import Observation
from robomem.core.errors import InputError


class Relay:
    """Observations and replies pass through as they are, so the client's own keys keep working."""

    def __init__(self, server: Server) -> None:
        if "preset" in server.arguments:
            raise InputError("Observations reach the other server as they are, so give no preset.")
        options = server.options
        self._client, self.asked_size = options.client(server.name), options.image_size
        self.sensors, self.skips_wait = options.sensors, not options.send_wait
        self.reply: dict[str, Any] = {}

    def reset(self) -> None:
        self._client.close()  # the next observation opens a new connection

    def act(self, observation: Observation) -> ArrayLike:
        self.reply = self._client.infer(observation)
        return self.reply["actions"]

    def close(self) -> None:
        self._client.close()
