# Model-written.
standard:
  - Follow the {watched} from box to box, and wait until you are asked for something.
  - Things will be moved between the boxes. Keep track of the {watched}, and wait for a request.
  - Always know where to find the {watched}. Nothing else matters. Wait until you are asked.
  - Now fetch the {wanted} from its box, and put it in the tray.
  - The {wanted} is wanted now. Take it out of its box and leave it in the tray.
  - It is time to move the {wanted} from the box that holds it to the tray.
training:
  - See where the hand last puts the {watched}, and do nothing until you are asked.
  - Please keep following the {watched} as things change boxes. A request will come later.
  - Note the latest box for the {watched}, and hold still until you hear what to fetch.
  - Foods are about to move between boxes. Only the {watched} will matter. Wait for a request.
  - Can you keep up with the {watched} through every move? Wait until I ask for something.
  - I want you to know, at any time, which box to look in for the {watched}. For now, just wait.
  - follow the {watched} between the boxes and wait.
  - First watch the foods change boxes, and look out for the {watched}. Then wait to be asked.
  - Keep in mind the newest place of the {watched}, and stay put until there is a request.
  - Pay attention to every move of the {watched}. Do not move until you are asked.
  - Someone will keep moving the {watched} among the boxes. Remember where to, and wait.
  - >-
    Look at where the hand takes the {watched} each time. Other foods do not count. Wait for a
    question.
  - >-
    You will be asked for something later. Until then, watch the {watched} going from one box to
    another.
  - Only the last move of the {watched} counts. Watch, and wait to be told what to do.
  - Start by watching the hand move the {watched} around. Then hold still until you are asked.
  - Do not lose the {watched} as the boxes are changed. Wait for the next instruction.
test:
  - Observe each relocation of the {watched}, and stand by for an order.
  - Would you mind staying current on the whereabouts of the {watched} while you await further word?
  - >-
    Groceries are being shuffled. Update your memory of the {watched} accordingly, and stay idle
    until called upon.
  - >-
    To trace across containers: {watched}. Action: none until prompted.
  - >-
    Let's see whether you can recall which container most recently received the {watched}. Sit tight
    for now.
  - >-
    Your job is to register every transfer of the {watched}, then remain motionless pending a
    command.
  - Eyes on the {watched}! Earlier hiding places become irrelevant. An order will follow.
  - Before any fetching, witness the person rehousing the {watched}, and hold off until summoned.
  - Maintain an up-to-date mental map of the {watched}, and await my signal.
  - Disregard everything being switched around except the {watched}. Act only once prompted.
training questions:
  - Now find the {wanted} and put it in the tray.
  - Please get the {wanted} out of its box and into the tray.
  - Can you bring the {wanted} to the tray now?
  - I want the {wanted} in the tray now.
  - Go to the box with the {wanted}, and move the {wanted} to the tray.
  - now put the {wanted} in the tray.
  - Take the {wanted} from the right box and set it in the tray.
  - >-
    Here is the request: place the {wanted} in the tray.
  - Pick up the {wanted} from where it is now, and drop it in the tray.
  - Grab the {wanted} from its box and carry it to the tray.
  - The tray needs the {wanted}. Fetch it now.
  - You are asked for the {wanted}. Lift it out and leave it in the tray.
  - Stop waiting, and move the {wanted} to the tray.
  - Which box has the {wanted}? Take it from there to the tray.
  - Go and get the {wanted}, and store it in the tray.
  - Now the {wanted} should go from its box to the tray.
test questions:
  - Retrieve the {wanted} and deposit it in the tray.
  - Would you mind unboxing the {wanted} for the tray?
  - The moment has come to deliver the {wanted} to the tray.
  - >-
    Target: {wanted}. Destination: tray.
  - Let's dig out the {wanted} and pop it into the tray.
  - Your job at this point is to get the {wanted} transferred to the tray.
  - Into the tray goes the {wanted}, straight from whichever container conceals it.
  - Someone has ordered the {wanted}; relocate it to the tray.
  - Recall where the {wanted} ended up, and stow it in the tray.
  - Extract the {wanted} so that it winds up on the tray.
