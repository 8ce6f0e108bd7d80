# How the shipped weights are trained. `make weights` follows it from top to bottom.

# Each store has these options of `robomem generate`, and its own. It holds no pictures, and is drawn at `full`.
generation: {split: varied, detail: fast, grasps: known, pause: 1}
data:
  # The encoder's. With few distractors, nearly every event foretells a label.
  dense-endurance: {suite: endurance, dials: {delay: 10, load: 2, distractors: 0}, episodes: 120}
  single-box: {tasks: where, dials: {delay: 10, load: 1, distractors: 0}, episodes: 400, seed: 300}
  single-others: {tasks: "tally,errand", dials: {delay: 10, load: 1, distractors: 0}, episodes: 150, seed: 300}
  single-cues: {tasks: cues-0..249, dials: {delay: 10, load: 1, asks: 1, distractors: 0}, episodes: 2, seed: 300}
  transfer: {tasks: transfer, episodes: 2}
  arena: {suite: arena, episodes: 20}
  drawers: {tasks: "4", episodes: 60, seed: 500}
  more-drawers: {tasks: "4", episodes: 140, seed: 600}
  memer: {suite: memer, episodes: 120}
  search: {tasks: search, episodes: 160, seed: 600}
  two-arm: {suite: two-arm, episodes: 60}
  sampled: {tasks: sampled-0..499, episodes: 2}
  # The reader's. The encoder has not seen them, so it errs in them as it will in a test.
  other-arena: {suite: arena, episodes: 16, seed: 1000}
  other-memer: {suite: memer, episodes: 100, seed: 1000}
  other-two-arm: {suite: two-arm, episodes: 36, seed: 1000}
  other-sampled: {tasks: sampled-500..1299, episodes: 1}
  # With many distractors, only the instruction tells which events matter.
  short-endurance: {suite: endurance, dials: {delay: 100, distractors: 12}, episodes: 60, seed: 1000}
  endurance: {suite: endurance, episodes: 25, seed: 2000}
  short-cues: {tasks: cues-250..749, dials: {delay: 80, distractors: 8}, episodes: 1}
  cues: {tasks: cues-750..949, episodes: 1}
  # An episode of these has only a few choices that need memory.
  more-endurance: {tasks: "order,tally,errand,timer", dials: {delay: 70, distractors: 8}, episodes: 110, seed: 3000}
  more-scoops: {tasks: scoops, episodes: 100, seed: 3000}
  # The vision-language planners'.
  standard-arena: {suite: arena, split: standard, detail: full, pause: 2, episodes: 60}

# Every stage has these settings, and its own `changes`.
settings: {detail: full, held_out: 0, validation_episodes: 0}

# The encoder first meets scenes in which the only things are those shown. Things that stand about,
# such as the cue tasks' blocks, draw its glimpses away before it has found the small ones.
items:
  data: [single-box, single-others, transfer]  # the last, so that it has both robots' cameras
  changes:
    architecture:
      image_size: 128
      camera_sizes: {wrist: 64, left_wrist: 64, right_wrist: 64}
      channels: 64
      folds: 1
    encoder: {steps: 1200, batch_size: 96, weight_decay: 0.05, save_every: 500}
    planner: {steps: 0}

encoder:
  data: [single-box, single-others, single-cues, dense-endurance, arena, drawers, memer, two-arm, sampled]
  changes:
    encoder: {steps: 4600, batch_size: 160, weight_decay: 0.05, save_every: 200}
    planner: {steps: 0}

# Some cues are rare, and foretell little: what lies in a drawer or a bin, or a scoop that is empty.
# A store that is named twice counts twice.
rare-cues:
  data: [single-box, single-others, single-cues, arena, drawers, drawers, more-drawers, more-drawers, memer, search, search, two-arm, sampled]
  changes:
    forecast_weights: [1, 1, 1, 4]
    encoder: {steps: 1300, batch_size: 160, learning_rate: 0.0025, weight_decay: 0.05, save_every: 100}
    planner: {steps: 0}

# One reader, which learns from the frames that hindsight shows to have been needed, among others.
base:
  recipe: base
  data: [other-arena, other-memer, other-two-arm, other-sampled, short-endurance, endurance, short-cues, cues, more-endurance, more-scoops]
  changes:
    planner: {steps: 7200, batch_size: 128, save_every: 200}

# Each planner starts from the base, and gets the same data and these steps.
fine_tuning:
  planner: {steps: 300, batch_size: 128, learning_rate: 0.0015, save_every: 100}
planners:
  curator: {recipe: curator, changes: {memory_alone: {steps: 2000, save_every: 100}}}
  predimem: {recipe: predimem}
  memer: {recipe: memer, merge: 0.8}
  recurrent: {recipe: recurrent}
  retrieval: {recipe: retrieval}
  uniform: {recipe: uniform}
  whole-history: {recipe: uniform, memory: {strategy: uniform, capacity: 120}}
  long-history: {recipe: long-history}
  short-history: {recipe: short-history}
  no-history: {recipe: no-history}

# These learn the 26 tasks of the arena, in its standard look, by the recipes of their names.
vision_language:
  data: standard-arena
  changes: {}
  planners:
    memer-vlm: {merge: 0.8}
    predimem-vlm: {}

# An executor learns first from an expert that is pushed about, and then from the expert's corrections
# of its own mistakes. Each round trains on the stores of all rounds so far, each as often as it `counts`.
executors:
  recipe: flow-large
  generation: {split: varied, detail: fast, grasps: known, pause: 1.5}
  rounds:
    general/flow:
      - data:
          arena: {suite: arena, episodes: 20, counts: 2}
          standard: {suite: arena, split: standard, episodes: 6, seed: 150, counts: 2}
          sampled: {tasks: sampled-0..899, episodes: 1}
          memer: {suite: memer, episodes: 44, counts: 2}
          standard-memer: {suite: memer, split: standard, episodes: 12, seed: 150, counts: 2}
          # A long wait teaches an executor nothing.
          endurance: {suite: endurance, dials: {delay: 10, load: 3, distractors: 0}, episodes: 10}
          cues: {tasks: cues-0..49, dials: {delay: 10, distractors: 0}, episodes: 1}
          senses: {suite: senses, episodes: 8}
        changes:
          vision_encoder: {steps: 6000}
          aligners: null
          start_weight: 1
          blanked_share: 0
          table_shift: 0
      - data:
          arena: {suite: arena, episodes: 5, seed: 200, counts: 6}
          standard: {suite: arena, split: standard, episodes: 2, seed: 220, counts: 6}
          memer: {suite: memer, episodes: 10, seed: 200, counts: 6}
        changes:
          pointer: null
          vision_encoder: {steps: 6500, learning_rate: 0.0018}
          aligners: null
      - data:
          arena: {suite: arena, episodes: 2, seed: 240, counts: 16}
          standard: {suite: arena, split: standard, episodes: 4, seed: 260, counts: 16}
          standard-memer: {suite: memer, split: standard, episodes: 6, seed: 240, counts: 16}
        changes:
          pointer: null
          vision_encoder: {steps: 6500, learning_rate: 0.0014}
    two-arm/flow:
      - data:
          two-arm: {suite: two-arm, episodes: 36}
          standard: {suite: two-arm, split: standard, episodes: 14, seed: 170}
        changes:
          pointer: {steps: 1200}
          vision_encoder: {steps: 4000, batch_size: 64}
          aligners: null
      - data:
          two-arm: {suite: two-arm, episodes: 5, seed: 200, counts: 3}
          standard: {suite: two-arm, split: standard, episodes: 4, seed: 230, counts: 3}
        changes:
          pointer: null
          vision_encoder: {steps: 3000, batch_size: 64, learning_rate: 0.0015}
      - data:
          standard: {suite: two-arm, split: standard, episodes: 8, seed: 240, counts: 5}
        changes:
          pointer: null
          vision_encoder: {steps: 2200, batch_size: 96, learning_rate: 0.0012}
          aligners: null
