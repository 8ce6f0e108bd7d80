"""Task definitions, the scorer and the Gymnasium environment."""
