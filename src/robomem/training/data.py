"""The names that every training folder uses."""

FOLDER_KIND = "training"
LOSSES_FILE = "losses.jsonl"
