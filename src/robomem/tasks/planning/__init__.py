"""From a task file to checked plans: variables, draws, blocks and the symbolic world."""
