"""The episode store and the dataset formats."""
