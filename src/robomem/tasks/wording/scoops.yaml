# Model-written.
tasks:
  "scoops": {}
training:
  - >-
    Scoop peanuts into the {bowl.peanuts} until it has {peanuts}, then jelly beans into the
    {bowl.jelly beans} until it has {jelly beans}.
  - >-
    Please add {peanuts} of peanuts to the {bowl.peanuts} and {jelly beans} of jelly beans to the
    {bowl.jelly beans}.
  - >-
    Can you put {peanuts} of peanuts into the {bowl.peanuts}, and then {jelly beans} of jelly beans
    into the {bowl.jelly beans}?
  - >-
    I want {peanuts} of peanuts in the {bowl.peanuts} and {jelly beans} of jelly beans in the
    {bowl.jelly beans}.
  - >-
    First give the {bowl.peanuts} {peanuts} of peanuts. Next give the {bowl.jelly beans} {jelly
    beans} of jelly beans.
  - >-
    {peanuts} of peanuts in the {bowl.peanuts}, {jelly beans} of jelly beans in the {bowl.jelly
    beans}.
  - >-
    Use the scoop to move {peanuts} of peanuts to the {bowl.peanuts} and {jelly beans} of jelly
    beans to the {bowl.jelly beans}.
  - >-
    Count your scoops: {peanuts} of peanuts for the {bowl.peanuts}, and {jelly beans} of jelly beans
    for the {bowl.jelly beans}.
  - >-
    Start with {peanuts} of peanuts in the {bowl.peanuts}. Finish with {jelly beans} of jelly beans
    in the {bowl.jelly beans}.
  - >-
    The peanuts go in the {bowl.peanuts}, {peanuts} of them. The jelly beans go in the {bowl.jelly
    beans}, {jelly beans} of them.
  - >-
    Fill the {bowl.peanuts} with {peanuts} of peanuts, and the {bowl.jelly beans} with {jelly beans}
    of jelly beans.
  - >-
    Once the {bowl.peanuts} has {peanuts} of peanuts, put {jelly beans} of jelly beans in the
    {bowl.jelly beans}.
  - >-
    Take {peanuts} from the peanut jar to the {bowl.peanuts}, and {jelly beans} from the jelly bean
    jar to the {bowl.jelly beans}.
  - >-
    Tip just {peanuts} of peanuts into the {bowl.peanuts} and just {jelly beans} of jelly beans into
    the {bowl.jelly beans}.
  - >-
    Pick up the scoop. Drop {peanuts} of peanuts in the {bowl.peanuts}, followed by {jelly beans} of
    jelly beans in the {bowl.jelly beans}.
  - >-
    Measure out {peanuts} of peanuts for the {bowl.peanuts}. Then measure out {jelly beans} of jelly
    beans for the {bowl.jelly beans}.
test:
  - >-
    Ladle {peanuts} of peanuts into the {bowl.peanuts} and subsequently {jelly beans} of jelly beans
    into the {bowl.jelly beans}.
  - >-
    Would you mind dishing up {peanuts} of peanuts in the {bowl.peanuts}, plus {jelly beans} of
    jelly beans in the {bowl.jelly beans}?
  - >-
    Having portioned {peanuts} of peanuts into the {bowl.peanuts}, dispense {jelly beans} of jelly
    beans into the {bowl.jelly beans}.
  - >-
    Order: peanuts, {peanuts}, {bowl.peanuts}; jelly beans, {jelly beans}, {bowl.jelly beans}.
  - >-
    Let's prepare snacks, with the {bowl.peanuts} receiving {peanuts} of peanuts and the {bowl.jelly
    beans} receiving {jelly beans} of jelly beans.
  - >-
    The recipe calls for peanuts ({peanuts}) in the {bowl.peanuts} and jelly beans ({jelly beans})
    in the {bowl.jelly beans}.
  - >-
    Your job is to get {peanuts} of peanuts transferred to the {bowl.peanuts}, along with {jelly
    beans} of jelly beans to the {bowl.jelly beans}.
  - >-
    Before shovelling {jelly beans} of jelly beans into the {bowl.jelly beans}, shovel {peanuts} of
    peanuts into the {bowl.peanuts}.
  - >-
    Into the {bowl.peanuts} go peanuts, {peanuts} in total; into the {bowl.jelly beans} go jelly
    beans, {jelly beans} in total.
  - >-
    One guest has the {bowl.peanuts} and asked for {peanuts} of peanuts. Another has the {bowl.jelly
    beans} and asked for {jelly beans} of jelly beans.
