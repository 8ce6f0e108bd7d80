# `make site` builds the manual into site/.
site_name: robomem
site_description: A benchmark, demonstration generator and policies for robots that must remember
use_directory_urls: false # so that the pages also open from disk
theme: {name: readthedocs, highlightjs: false, navigation_depth: 2}
hooks: [docs/site_hooks.py]
exclude_docs: |
  *.py
  *.pyc
not_in_nav: source/*
validation: {omitted_files: warn, anchors: warn}
nav:
  - Start here: index.md
  - Test your idea:
      - own-memory.md
      - evaluating.md
      - batching.md
      - results.md
      - reinforcement-learning.md
  - Choose the tasks:
      - tasks.md
      - endurance.md
      - splits.md
      - real-robot-tasks.md
      - scoring.md
      - audit.md
  - Make data:
      - demonstrations.md
      - formats.md
      - grasping.md
  - Train:
      - planners.md
      - memories.md
      - vlm-planners.md
      - large-models.md
      - hosted-models.md
      - executor.md
      - training-a-policy.md
  - Write a task:
      - writing-a-task.md
      - task-scripts.md
      - decomposing.md
  - Connect and deploy:
      - robots.md
      - serving.md
      - ecosystem.md
  - Look up:
      - api.md
      - simulation.md
      - departures.md
      - contributing.md
