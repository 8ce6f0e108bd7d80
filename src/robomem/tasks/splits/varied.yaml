# The training pools. They hold the standard light and cameras, and share nothing with the others.
format: 1
light:
  azimuth: [-50, 50]
  elevation: [48, 88]
  strength: [0.22, 0.58]
  ambient: [0.32, 0.55]
  colour: ["#ffffff", "#fff4e2", "#ffead0", "#eef4ff", "#dfeaff", "#f4fff0", "#fff0f4"]
table:
  pattern: [plain, planks, wood, marble, concrete, tiles, stripes, weave]
  colour: [
    "#cca87a", "#e3cfa8", "#a9784a", "#7d5637", "#b5673f", "#d9d6d0", "#b3b0aa", "#85878c",
    "#5d6066", "#9fb4a0", "#8ea6bd", "#c9a9a0", "#bdb27c", "#6f8277",
  ]
wall:
  pattern: [plain, planks, wood, marble, concrete, tiles, stripes, weave]
  colour: [
    "#bdd6db", "#ece7dc", "#d8c8a8", "#a7bfa4", "#8fa9c9", "#d9b3a6", "#a3a3a8", "#6e7f8f",
    "#c9b7d1", "#e0cf8a", "#8c7662", "#5f7a70",
  ]
furniture:
  colour: [
    "#6b4529", "#a87b4c", "#d2b98f", "#dcdcd8", "#8b9097", "#5f7f99", "#6b8c80", "#9c5a48",
    "#b9a15a",
  ]
scene_camera:
  orbit: [-3, 3]
  rise: [-3, 0]
  back: [-0.03, 0.05]
  pan: [-0.6, 0.6]
  tilt: [-1.5, 1.5]
  roll: [-2, 2]
  widen: [-1, 1]
wrist_camera:
  orbit: [-1.5, 1.5]
  rise: [-1.5, 1.5]
  pan: [-1.5, 1.5]
  tilt: [-2, 0]
  roll: [-2, 2]
  widen: [-3, 2]
clutter:
  count: [0, 7]
  kind: [plant, kettle, books, paper towels, knife block, fork, pencil, shopping list, picture, socket]
  colour: ["#b5523b", "#3f6f9f", "#e6e2d8", "#3a3d42", "#d6a53c", "#7c9a78", "#8a6a9c"]
wording: training
