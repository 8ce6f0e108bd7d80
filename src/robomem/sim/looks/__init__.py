"""How a scene looks: its light, surfaces, viewpoints and clutter. None of it touches physics."""
