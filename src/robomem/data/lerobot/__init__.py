"""LeRobot datasets: Parquet tables beside videos."""
