"""What happens around the robot: the demonstrator, cues, lamps and the passing of time."""
