# Model-written.
standard:
  - >-
    A food's timer starts when it is held over the {side.timed}. After {seconds} seconds, and within
    ten more, pick it up and put it on the back cloth.
  - >-
    Whatever is shown over the {side.timed} is ready {seconds} seconds later. Lift it then, at most
    ten seconds late, and move it to the back cloth.
  - >-
    Time each food from the moment that you see it over the {side.timed}. At {seconds} seconds you
    have ten seconds to take it up. It goes on the back cloth.
training:
  - >-
    When a food is held over the {side.timed}, wait {seconds} seconds. Then pick it up within ten
    seconds and put it on the back cloth.
  - >-
    Please time every food shown over the {side.timed}. Lift it after {seconds} seconds, no more
    than ten seconds late, and set it on the back cloth.
  - >-
    Note when each food appears above the {side.timed}. {seconds} seconds later, or up to ten after
    that, take it to the back cloth.
  - >-
    Only foods held over the {side.timed} are timed. Each is due in {seconds} seconds. Pick it up
    within ten seconds of that, and place it on the back cloth.
  - >-
    Can you move each food to the back cloth {seconds} seconds after it is shown over the
    {side.timed}? Pick it up at most ten seconds late.
  - >-
    I want each food that is held over the {side.timed} picked up {seconds} seconds later, within
    ten seconds, and left on the back cloth.
  - >-
    {seconds} seconds after a food is over the {side.timed} pick it up within ten seconds and put it
    on the back cloth.
  - >-
    First see a food held over the {side.timed}. Next let {seconds} seconds pass. Then grab it
    within ten seconds, and put it on the back cloth.
  - >-
    Keep a timer for each food shown over the {side.timed}. Once it reaches {seconds} seconds, you
    have ten to lift the food, which goes on the back cloth.
  - >-
    Count {seconds} seconds from when a food is above the {side.timed}. Do not pick it up sooner, or
    over ten seconds later. Carry it to the back cloth.
  - >-
    Someone will hold foods over the {side.timed}. Each needs {seconds} seconds. Take it up in the
    ten seconds after that, and move it to the back cloth.
  - >-
    Look out for foods over the {side.timed}; the other plate does not count. After {seconds}
    seconds, and within ten more, lift each and bring it to the back cloth.
  - >-
    A food is done {seconds} seconds after it is shown over the {side.timed}. Pick it up in the next
    ten seconds, and drop it on the back cloth.
  - >-
    Start a clock whenever the hand holds a food over the {side.timed}. At {seconds} seconds, with
    ten to spare, take that food to the back cloth.
  - >-
    Remember when you saw each food over the {side.timed}. Wait until {seconds} seconds have gone
    by, pick it up within ten, and lay it on the back cloth.
  - >-
    Every food held over the {side.timed} belongs on the back cloth, but leave it for {seconds}
    seconds first. Then lift it within ten seconds.
test:
  - >-
    Presentation at the {side.timed} triggers a countdown of {seconds} seconds for that item.
    Retrieve it inside the following ten, and deposit it on the back cloth.
  - >-
    Would you mind relocating whatever is displayed above the {side.timed} to the back cloth once
    {seconds} seconds have elapsed, collecting it within a ten-second grace period?
  - >-
    Groceries that hover over the {side.timed} mature in {seconds} seconds. Collect each no later
    than ten seconds afterwards, and stow it on the rear cloth.
  - >-
    Trigger: item presented over the {side.timed}. Delay: {seconds} seconds. Window for lifting: ten
    seconds. Destination: back cloth.
  - >-
    Let's play chef: anything raised above the {side.timed} cooks for {seconds} seconds, must be
    seized within the ensuing ten, and is served on the back cloth.
  - >-
    Your job is to let {seconds} seconds elapse after any item visits the {side.timed}, seize it
    before ten further seconds expire, and get it onto the back cloth.
  - >-
    Onto the back cloth goes each item exhibited above the {side.timed}, lifted not until {seconds}
    seconds afterwards and at worst ten seconds overdue.
  - >-
    Having witnessed an item above the {side.timed}, hold off for {seconds} seconds; a ten-second
    window then opens in which to collect it for the back cloth.
  - >-
    Run a separate stopwatch from each appearance over the {side.timed}. When one reads {seconds}
    seconds, collect its item inside ten and deliver it to the back cloth.
  - >-
    Disregard the other plate. Items displayed at the {side.timed} expire after {seconds} seconds,
    and have to be raised within the subsequent ten and shifted to the back cloth.
