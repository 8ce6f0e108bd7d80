# Model-written.
tasks:
  "breakfast": {}
training:
  - >-
    Watch the order in which the foods are put on the board, then put them there in that order
    yourself.
  - >-
    Someone will lay breakfast on the board and clear it. Please do what they did, in the same
    order.
  - Remember the order of the demonstration, and place the four foods on the board in that order.
  - Can you copy the demonstration and move the foods to the board in the order shown?
  - I want the four foods on the board, in the order that the demonstrator uses.
  - >-
    First watch the foods go onto the board. When they are back on their mats, lay them out in the
    same order.
  - watch the demo then put the foods on the board in the same order.
  - After the hands have shown you how, set each food on the board, keeping to their order.
  - >-
    Make breakfast the way you are shown: same foods, on the board, in the same order.
  - See which food goes on the board first, second, third and last. Then do the same.
  - >-
    Wait for the demonstration to end. Then take the foods from their mats to the board in the order
    you saw.
  - >-
    The demonstrator puts four foods on the board one by one. Repeat that order when it is your
    turn.
  - Follow the example that you are given, and load the board with the foods in the same order.
  - Note the order in which the board is filled, and fill it in that order once it has been cleared.
  - Place the bread, butter, cookies and cream cheese on the board, in whatever order you are shown.
  - >-
    Start by watching the hands lay the board. Finish by laying it again, food by food, just as they
    did.
test:
  - Observe how the meal is assembled on the board and reproduce that sequence.
  - >-
    Would you mind imitating the person, so that the groceries reach the board in an identical
    sequence?
  - >-
    Having witnessed the board being set and emptied, reenact the setting without altering its
    sequence.
  - >-
    Step 1: observe the serving sequence. Step 2: replicate it on the board.
  - >-
    Let's play copycat: whatever sequence the person serves the board in, you serve it in too.
  - Your job is to memorise the succession of groceries arriving on the board and recreate it.
  - Onto the board go all four groceries, sequenced exactly as the human sequenced them.
  - >-
    Before acting, study the person plating breakfast on the board; afterwards mirror their
    sequence.
  - A tutorial comes first. Mimic it, transferring each ingredient to the board at its proper turn.
  - Whichever ingredient the person boards earliest, you board earliest, and so on through all four.
