"""An episode as it runs: the physics, the demonstrator, cues, lamps and the passing of time."""
