"""Version 0 of the suite `endurance`, which stored runs and stores name: scripts and wordings."""
