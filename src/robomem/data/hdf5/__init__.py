"""RoboMemArena's HDF5 layout: one file for each subtask of each episode."""
