# More things than training ever has, of other kinds and colours.
format: 1
clutter:
  count: [8, 10]
  kind: [cactus, toaster, vase, radio, candles, knife, envelope, scissors, towel, notes]
  colour: ["#1f8a8a", "#d9738f", "#e07b2a", "#28345c", "#8a8f2f", "#a9cbe6", "#6e2f3a"]
