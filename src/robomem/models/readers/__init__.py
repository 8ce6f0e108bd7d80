"""From recent frames and what a memory recalls to the subtask that is due."""
