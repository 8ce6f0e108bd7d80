"""The agent, which turns observations into actions in the simulator, on a robot or in a server."""
