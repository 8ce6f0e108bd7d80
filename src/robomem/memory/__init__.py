"""The built-in memories, and what feeds any memory. None of it needs torch or MuJoCo."""
