"""Running, replaying and auditing episodes."""
