"""From a MuJoCo model to pixels."""
