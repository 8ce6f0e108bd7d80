"""The networks of planners' checkpoints in formats 1 and 2, which run and are no longer trained.

No converter can turn one network into another, so these stay for as long as such checkpoints do.
"""
