"""From a MuJoCo model to pixels."""

# Results, caches and exports record it. Raise its number whenever any pixel could change.
RENDERER = "robomem rasteriser 1"
