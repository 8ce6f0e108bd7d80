"""Training the learned executor."""
