# How the general planners are trained. `make weights` follows it from top to bottom.

# Each store has these options of `robomem generate`, and its own.
generation: {split: varied, grasps: known, pause: 1}
data:
  arena: {suite: arena, episodes: 20}
  memer: {suite: memer, episodes: 120}
  two-arm: {suite: two-arm, episodes: 60}
  sampled: {tasks: sampled-0..499, episodes: 2}
  # With few distractors, nearly every event foretells a label. That is how the encoder learns them.
  dense-endurance: {suite: endurance, dials: {delay: 10, load: 2, distractors: 0}, episodes: 120}
  dense-cues: {tasks: cues-0..249, dials: {delay: 20, load: 2, asks: 2, distractors: 1}, episodes: 4}
  # With many, only the instruction tells which events matter.
  short-endurance: {suite: endurance, dials: {delay: 100, distractors: 12}, episodes: 60, seed: 1000}
  endurance: {suite: endurance, episodes: 25, seed: 2000}
  cues: {tasks: cues-250..449, episodes: 3}

# Every stage has these settings, and its own `changes`.
settings: {detail: full, held_out: 0, validation_episodes: 0}

# The encoder first meets scenes in which the only things are those shown. Things that stand about,
# such as the cue tasks' blocks, draw its glimpses away before it has found the small ones.
items:
  data: [dense-endurance, two-arm]  # the second, so that it has both robots' cameras
  changes:
    architecture:
      image_size: 128
      camera_sizes: {wrist: 64, left_wrist: 64, right_wrist: 64}
      channels: 64
      folds: 1
    encoder: {steps: 3000, batch_size: 64, weight_decay: 0.05, save_every: 500}
    planner: {steps: 0}

encoder:
  data: [arena, memer, two-arm, sampled, dense-endurance, dense-cues]
  changes:
    encoder: {steps: 12000, batch_size: 96, weight_decay: 0.05, save_every: 500}
    planner: {steps: 0}

# One reader, which learns from the frames that hindsight shows to have been needed, among others.
base:
  recipe: base
  changes:
    planner: {steps: 14000, batch_size: 128, save_every: 500}

# Each planner starts from the base, and gets the same data and these steps.
fine_tuning:
  planner: {steps: 1200, batch_size: 128, learning_rate: 0.0015, save_every: 200}
planners:
  curator: {recipe: curator, changes: {memory_alone: {steps: 3000, save_every: 500}}}
  predimem: {recipe: predimem}
  memer: {recipe: memer, merge: 0.8}
  recurrent: {recipe: recurrent}
  retrieval: {recipe: retrieval}
  uniform: {recipe: uniform}
  whole-history: {recipe: uniform, memory: {strategy: uniform, capacity: 120}}
  long-history: {recipe: long-history}
  short-history: {recipe: short-history}
  no-history: {recipe: no-history}
