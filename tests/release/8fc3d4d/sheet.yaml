format: 1
id: tea
title: Two sugars
category: counting
seconds: 0.3
tallies: [spills]
trials:
  - setup: [Put the cup on the left.]
    prompts: [Put two sugar cubes in the cup.]
    stages: [first cube, second cube, stops at two]
