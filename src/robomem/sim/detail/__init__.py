"""Full detail: finer shapes for a model that is only drawn. Bodies and joints stay as they are."""
