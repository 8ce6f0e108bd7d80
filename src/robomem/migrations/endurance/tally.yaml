# Model-written.
standard:
  - Count how often the hand holds the {signal} over a mug, and wait until you are told to pour.
  - Each time that you see the {signal} over a mug, one pour is ordered. Wait for the word to serve.
  - Keep a tally of the {signal} over the mugs. Nothing else counts. Wait until you are asked.
  - Now pour the milk into that mug that many times, and put the milk in the tray.
  - Serve now. Give that mug one pour of milk for each, then leave the milk in the tray.
  - It is time to pour milk into the same mug, as often as you counted. The milk ends in the tray.
training:
  - See how many times you are shown the {signal} over a mug, and do nothing until you are asked.
  - Please count every showing of the {signal} above a mug. A request will come later.
  - >-
    Note which mug the hand holds the {signal} over, and how often. Hold still until you are told to
    pour.
  - Foods are about to be held over the mugs. Count only the {signal}, and wait for a request.
  - Can you count the times that you see the {signal} over a mug? Wait until I ask you to pour.
  - >-
    I want you to know how often the hand showed the {signal}, and over which mug. For now, just
    wait.
  - count the times the hand holds the {signal} over a mug and wait.
  - >-
    First watch the mugs, and count each time the hand brings the {signal} over one. Then wait to be
    asked.
  - >-
    Keep in mind how many times you saw the {signal} above a mug, and stay put until there is a
    request.
  - >-
    Pay attention to the {signal}: every showing over a mug adds one. Do not move until you are
    asked.
  - Someone will hold the {signal} over a mug one or more times. Remember how many, and wait.
  - >-
    Look out for the {signal} over a mug, and keep count. Other foods do not count. Wait for a
    question.
  - You will be asked to pour later. Until then, count the showings of the {signal} over a mug.
  - Add one each time the hand puts the {signal} above a mug, and wait to be told what to do.
  - >-
    Start by counting how often you are shown the {signal} over a mug. Then hold still until you are
    asked.
  - Do not lose count of the times you see the {signal} over a mug. Wait for the next instruction.
test:
  - Observe how frequently the person presents the {signal} at a mug, and stand by for an order.
  - >-
    Would you mind totting up the appearances of the {signal} above a mug while you await further
    word?
  - >-
    Groceries will hover over the mugs. Commit the number of visits by the {signal} to memory, and
    stay idle until called upon.
  - >-
    To total: appearances of the {signal} above a mug. Action: none until prompted.
  - Let's see whether you can recall how many visits the {signal} paid to a mug. Sit tight for now.
  - >-
    Your job is to register every occasion with the {signal} above a mug, then remain motionless
    pending a command.
  - >-
    Eyes on the {signal}! The number of appearances, and the mug beneath, are all that is relevant.
    An order will follow.
  - >-
    Before any serving, witness the person raising the {signal} above a mug, number the occasions,
    and hold off until summoned.
  - Maintain a running total of the {signal} being exhibited over a mug, and await my signal.
  - >-
    Disregard everything displayed at the mugs except the {signal}, whose appearances you must
    total. Act only once prompted.
training questions:
  - Now pour milk into that mug the same number of times, and place the milk in the tray.
  - Please pour the milk into that mug once for each, then put it in the tray.
  - Can you pour that many times into the same mug now, and leave the milk in the tray?
  - I want one pour of milk in that mug for every time you counted. Then the milk goes in the tray.
  - Take the milk, pour it into that mug as many times as you counted, and set it in the tray.
  - now pour milk in that mug that many times and put it in the tray.
  - Tip the milk into the same mug once per showing, and drop it off in the tray.
  - >-
    Here is the request: that many pours of milk into that mug, and then the milk in the tray.
  - >-
    Pick up the milk and match your count with pours into that mug. Finish with the milk in the
    tray.
  - Grab the milk, pour it into that mug just as often, and carry it to the tray.
  - That mug needs a pour of milk for each one now. After that, store the milk in the tray.
  - >-
    Use your count now: pour the milk into that mug so many times, and put it away in the tray.
  - Stop waiting. Pour milk into that mug as often as you saw it, and move the milk to the tray.
  - How many was it? Pour the milk into that mug that often, and put the milk in the tray.
  - Go ahead and pour the milk into the same mug, one time for each. End with it in the tray.
  - Now the milk should be poured into that mug that many times, and go in the tray.
test questions:
  - Dispense milk into that mug once per appearance, and deposit the carton in the tray.
  - >-
    Would you mind splashing milk into that mug an equal number of times, and parking it in the
    tray?
  - >-
    The moment has come to decant milk into that mug, once for every occasion, and retire it to the
    tray.
  - >-
    Step 1: milk into that mug, as many pours as your total. Step 2: milk to the tray.
  - Let's trickle milk into that mug, a dash for each occasion, and tidy the carton into the tray.
  - >-
    Your job at this point is to upend the milk over that mug equally often, and get it into the
    tray.
  - Into the tray goes the milk, though not until that mug has had one pour per appearance.
  - Your total is the number of splashes of milk for that mug; the tray gets the carton afterwards.
  - Recall the number, top up that mug with milk so often, and stow the carton in the tray.
  - >-
    For every occasion there was, that mug receives a dash of milk. Clear the carton off to the
    tray.
