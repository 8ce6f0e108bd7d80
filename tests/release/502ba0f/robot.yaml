format: 1
factory: my_robot.py:MyRobot
arguments: {start: 80, calibrated: yes}
fps: 30
cameras: {scene: front}
state: [elbow.pos]
actions:
  elbow.pos: {low: -90, high: 90, max_step: 3}
  wheel.vel: {low: -1, high: 1, hold: 0}
stale_after: 5
frozen_after: null
planner_timeout: 5
