"""robomem's tasks as a LeRobot environment. LeRobot imports every module of this package."""
