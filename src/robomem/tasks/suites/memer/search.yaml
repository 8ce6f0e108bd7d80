format: 2
id: search
suite: memer
title: Object Search
category: occlusion
version: 1
max_steps: 3000
script: search
fixtures:
  left bin: {kind: bin, at: [-0.08, -0.455]}
  middle bin: {kind: bin, at: [0.24, 0.0]}
  right bin: {kind: bin, at: [-0.08, 0.455]}
  white bin: {kind: white bin, at: [-0.15, 0.0]}
items:
  red block: away
  green block: away
  blue block: away
  yellow block: away
  purple block: away
  white block: away
hidden:
  first bin: [left bin, middle bin, right bin]
  second bin: [left bin, middle bin, right bin]
  third bin: [left bin, middle bin, right bin]
instructions:
  - Find the {wanted} and put it in the white bin.
  - Fetch the {wanted} from whichever grey bin holds it, and leave it in the white bin.
  - Search the grey bins for the {wanted}, and move it to the white bin.
