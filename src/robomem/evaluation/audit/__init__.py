"""The evidence that a task needs memory, and that its scorer cannot be gamed."""
