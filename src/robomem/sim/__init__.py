"""MuJoCo scenes, arms and cameras."""
