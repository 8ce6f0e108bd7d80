"""What `TaskEnv` needs to be a good Gymnasium environment: checks, spaces and saved states."""
