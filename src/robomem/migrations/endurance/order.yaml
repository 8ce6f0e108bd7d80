# Model-written.
standard:
  - Watch which foods are held over the {side.shown}, and in what order. Wait until you are asked.
  - Only what is shown over the {side.shown} counts. Remember its order, and wait for a request.
  - Foods will be held over the {side.shown}, one by one. Learn the sequence, and wait.
  - Now move those foods to the back cloth, in that order.
  - Lay them out on the back cloth now, in the order that they were shown.
  - It is time to repeat the sequence, by putting each of them on the back cloth.
training:
  - >-
    See which foods the hand shows over the {side.shown}, and in which order. Do nothing until you
    are asked.
  - >-
    Please remember the order of the foods that appear over the {side.shown}. A request will come
    later.
  - >-
    Note each food that is held above the {side.shown}, first to last, and hold still until you are
    told.
  - >-
    Foods are about to be shown. Only their order over the {side.shown} will matter. Wait for a
    request.
  - Can you learn the order in which foods are shown over the {side.shown}? Wait until I ask for it.
  - I want you to know which foods were over the {side.shown}, in order. For now, just wait.
  - watch the order of foods over the {side.shown} and wait.
  - >-
    First watch the {side.shown}, and keep the order of the foods held over it. Then wait to be
    asked.
  - >-
    Keep in mind what is held over the {side.shown}, one food after another, and stay put until
    there is a request.
  - Pay attention to the sequence of foods above the {side.shown}. Do not move until you are asked.
  - Someone will hold foods over the {side.shown}. Remember which came when, and wait.
  - >-
    Look at the order of what is shown over the {side.shown}. The other plate does not count. Wait
    for a question.
  - >-
    You will be asked for a sequence later. It is that of the foods held over the {side.shown}. Wait
    until then.
  - Make a list, in order, of the foods shown over the {side.shown}, and wait to be told what to do.
  - >-
    Start by watching which foods go over the {side.shown}, and in what order. Then hold still until
    you are asked.
  - Do not forget the order of the foods over the {side.shown}. Wait for the next instruction.
test:
  - Observe the succession of groceries presented at the {side.shown}, and stand by for a command.
  - >-
    Would you mind memorising, chronologically, whatever is displayed above the {side.shown} while
    you await further word?
  - >-
    Groceries will hover over the {side.shown}. Commit their succession to memory, and stay idle
    until called upon.
  - >-
    To record, in sequence: items presented over the {side.shown}. Action: none until prompted.
  - >-
    Let's see whether you can recall the line-up displayed above the {side.shown}, earliest first.
    Sit tight for now.
  - >-
    Your job is to register each item raised over the {side.shown}, and its turn, then remain
    motionless pending a command.
  - >-
    Eyes on the {side.shown}! What is presented above it, and when, is all that is relevant. A
    command will follow.
  - >-
    Before any lifting, witness the person parading items over the {side.shown}, retain the
    succession, and hold off until summoned.
  - Maintain a mental queue of everything exhibited above the {side.shown}, and await my signal.
  - >-
    Disregard everything except the succession of items displayed at the {side.shown}. Act only once
    prompted.
training questions:
  - Now put them on the back cloth, in the same order.
  - Please move the same foods to the back cloth, first to last.
  - Can you place them on the back cloth now, keeping that order?
  - I want those foods on the back cloth now, in the order you saw.
  - Take each of them to the back cloth, in the order shown.
  - now put them on the back cloth in order.
  - Set those foods on the back cloth one by one, in their order.
  - >-
    Here is the request: move them to the back cloth, in that order.
  - Pick them up in the same order, and leave each on the back cloth.
  - Carry them to the back cloth, starting with the first that you saw and going on in order.
  - The back cloth needs those foods now, in order.
  - Repeat the order now, by lifting each food onto the back cloth.
  - Stop waiting, and bring them to the back cloth in that order.
  - Which foods were they? Put them on the back cloth in the same order.
  - Go ahead and lay them on the back cloth, in the order that you learned.
  - Now they should go to the back cloth, one after another as shown.
test questions:
  - Reproduce that succession by depositing each item on the back cloth.
  - Would you mind relocating them to the rear cloth, earliest to latest?
  - The moment has come to deliver them to the back cloth, chronologically.
  - >-
    Targets: those items, in sequence. Destination: back cloth.
  - Let's shift them onto the rear cloth without altering their succession.
  - Your job at this point is to get them transferred to the back cloth, each in its turn.
  - Onto the back cloth they go, sequenced exactly as they were presented.
  - Reenact the line-up, ferrying every item in it to the back cloth.
  - Recall the succession, and mirror it while stocking the back cloth.
  - Whichever was displayed earliest goes to the back cloth earliest, and so on through the rest.
