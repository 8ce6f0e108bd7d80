format: 2
id: lost-property
title: Find what was put away
category: occlusion
time_limit: 300
fixtures:
  left box: {kind: box, at: [0.15, -0.22]}
  middle box: {kind: box, at: [0.15, 0.0]}
  right box: {kind: box, at: [0.15, 0.22]}
  plate: {kind: plate, at: [-0.14, -0.33]}
stream:
  seconds: 150
  act: puts
  places: [left box, middle box, right box]
  watch: 3
  ask: 2
  recall: place
instructions:
  - Someone is tidying up. I will need the {watched} later, so see which box each goes in.
questions:
  - Could you get the {wanted} out for me? Leave it on the plate.
plan:
  - each: item
    of: asked
    steps:
      - ask for {item}
      - pick {item} from {item.place}
      - place {item} on plate
      - demonstrator removes {item}
