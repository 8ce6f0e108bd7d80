"""Vision-language models as planners."""
