# Patterns and colours that training never has.
format: 1
table:
  pattern: [flagstones, mosaic, bricks, terrazzo, checks, dots]
  colour: ["#7f7fb8", "#9c5a62", "#6aa8ad", "#c4a05a", "#a48cb5", "#e0c8cc", "#7a6458", "#8a9450"]
wall:
  pattern: [flagstones, mosaic, bricks, terrazzo, checks, dots]
  colour: ["#a8503c", "#2f6f7a", "#e8a35c", "#454a6e", "#b56f94", "#8a9448", "#3b3b3b"]
furniture:  # none is dark: in the dimmest light, chocolate pudding would not show on it
  colour: ["#5565a8", "#b0486a", "#d98a4a", "#8f7ab0", "#3f8f96", "#e0aab4"]
