# Model-written. Each pool names the watched items, names the others, and describes by relations.
tasks:
  "where":
    fact: which box each goes into
    detail: where the hand puts each
    point: which container receives each
    matter: the hiding place of each
    then: wait until you are asked
    later: hold still until there is a request
    afterwards: stand by for a command
    finally: remain idle pending further word
  "latest":
    fact: which box each went into last
    detail: where each is after every move
    point: which container most recently received each
    matter: the current whereabouts of each
    then: wait until you are asked
    later: hold still until there is a request
    afterwards: stand by for a command
    finally: remain idle pending further word
  "tally":
    fact: how often each is held over a mug and which mug that is
    detail: the mug that each is shown over and how many times
    point: how frequently each visits which mug
    matter: the mug beneath each and its number of appearances
    then: wait until you are asked
    later: hold still until there is a request
    afterwards: stand by for a command
    finally: remain idle pending further word
    training questions:
      - >-
        This is for the {wanted}. Now pour milk into that mug the same number of times, and place
        the milk in the tray.
      - >-
        Take the {wanted} next. Please pour the milk into that mug once for each, then put it in the
        tray.
      - >-
        Think of the {wanted}. Can you pour that many times into the same mug now, and leave the
        milk in the tray?
      - >-
        It is the turn of the {wanted}. I want one pour of milk in that mug for every time you
        counted. Then the milk goes in the tray.
      - >-
        This is for the {wanted}. Take the milk, pour it into that mug as many times as you counted,
        and set it in the tray.
      - Take the {wanted} next. now pour milk in that mug that many times and put it in the tray.
      - >-
        Think of the {wanted}. Tip the milk into the same mug once per showing, and drop it off in
        the tray.
      - >-
        It is the turn of the {wanted}. Here is the request: that many pours of milk into that mug,
        and then the milk in the tray.
      - >-
        This is for the {wanted}. Pick up the milk and match your count with pours into that mug.
        Finish with the milk in the tray.
      - >-
        Take the {wanted} next. Grab the milk, pour it into that mug just as often, and carry it to
        the tray.
      - >-
        Think of the {wanted}. That mug needs a pour of milk for each one now. After that, store the
        milk in the tray.
      - >-
        It is the turn of the {wanted}. Use your count now: pour the milk into that mug so many
        times, and put it away in the tray.
      - >-
        This is for the {wanted}. Stop waiting. Pour milk into that mug as often as you saw it, and
        move the milk to the tray.
      - >-
        Take the {wanted} next. How many was it? Pour the milk into that mug that often, and put the
        milk in the tray.
      - >-
        Think of the {wanted}. Go ahead and pour the milk into the same mug, one time for each. End
        with it in the tray.
      - >-
        It is the turn of the {wanted}. Now the milk should be poured into that mug that many times,
        and go in the tray.
    test questions:
      - >-
        Regarding the {wanted}: Dispense milk into that mug once per appearance, and deposit the
        carton in the tray.
      - >-
        Concerning the {wanted}: Would you mind splashing milk into that mug an equal number of
        times, and parking it in the tray?
      - >-
        As for the {wanted}: The moment has come to decant milk into that mug, once for every
        occasion, and retire it to the tray.
      - >-
        Regarding the {wanted}: Step 1: milk into that mug, as many pours as your total. Step 2:
        milk to the tray.
      - >-
        Concerning the {wanted}: Let's trickle milk into that mug, a dash for each occasion, and
        tidy the carton into the tray.
      - >-
        As for the {wanted}: Your job at this point is to upend the milk over that mug equally
        often, and get it into the tray.
      - >-
        Regarding the {wanted}: Into the tray goes the milk, though not until that mug has had one
        pour per appearance.
      - >-
        Concerning the {wanted}: Your total is the number of splashes of milk for that mug; the tray
        gets the carton afterwards.
      - >-
        As for the {wanted}: Recall the number, top up that mug with milk so often, and stow the
        carton in the tray.
      - >-
        Regarding the {wanted}: For every occasion there was, that mug receives a dash of milk.
        Clear the carton off to the tray.
  "order":
    fact: the order in which they are held over the plates
    detail: which is shown over a plate before which
    point: the succession in which they are presented
    matter: their line-up above the plates from earliest to latest
    then: wait until you are asked
    later: hold still until there is a request
    afterwards: stand by for a command
    finally: remain idle pending further word
    training questions:
      - Now put them on the back cloth, in the same order.
      - Please move what is on the front cloth to the back cloth, first to last.
      - >-
        Can you place them on the back cloth now, keeping that order?
      - I want the things on the front cloth on the back cloth now, in the order you saw.
      - Take each of them to the back cloth, in the order shown.
      - now put them on the back cloth in order.
      - Set the things on the front cloth on the back cloth one by one, in their order.
      - >-
        Here is the request: move them to the back cloth, in that order.
      - Pick them up in the same order, and leave each on the back cloth.
      - Carry them to the back cloth, starting with the first that you saw and going on in order.
      - The back cloth needs the things on the front cloth now, in order.
      - Repeat the order now, by lifting each thing onto the back cloth.
      - Stop waiting, and bring them to the back cloth in that order.
      - Which things were they? Put them on the back cloth in the same order.
      - Go ahead and lay them on the back cloth, in the order that you learned.
      - Now they should go to the back cloth, one after another as shown.
    test questions:
      - Reproduce that succession by depositing each item on the back cloth.
      - >-
        Would you mind relocating them to the rear cloth, earliest to latest?
      - The moment has come to deliver them to the back cloth, chronologically.
      - >-
        Targets: those items, in sequence. Destination: back cloth.
      - Let's shift them onto the rear cloth without altering their succession.
      - Your job at this point is to get them transferred to the back cloth, each in its turn.
      - Onto the back cloth they go, sequenced exactly as they were presented.
      - Reenact the line-up, ferrying every item in it to the back cloth.
      - Recall the succession, and mirror it while stocking the back cloth.
      - >-
        Whichever was displayed earliest goes to the back cloth earliest, and so on through the
        rest.
  "timer":
    fact: when each is held over a plate
    detail: the moment that each is shown over a plate
    point: the instant at which each is presented
    matter: the timing of the visit that each pays to a plate
    then: >-
      move it from the front cloth to the back cloth {stream.seconds + 25} seconds later, lifting it
      at most ten seconds late
    later: >-
      pick it up from the front cloth after {stream.seconds + 25} seconds and within ten more, to
      put it on the back cloth
    afterwards: >-
      once {stream.seconds + 25} seconds have elapsed, seize it inside the following ten for the
      rear cloth if it is on the table
    finally: >-
      let {stream.seconds + 25} seconds expire, whereupon a ten-second window opens for shifting it
      from the nearer cloth to the rear one
  "errand":
    fact: which mat or tray each is held over
    detail: the mat or tray over which each is shown
    point: the destination above which each is presented
    matter: which mat or tray each one visits
    then: >-
      take it there when it comes to the counter, with all other arrivals going in the tray
    later: >-
      keep the counter clear: those go where they were shown, and the rest in the tray
    afterwards: >-
      route it accordingly once it surfaces on the counter, stowing any other delivery in the tray
    finally: >-
      dispatch it thither from the counter, whereas the remaining deliveries default to the tray
training:
  - See what happens to the {watched}. Note <fact>, and <then>.
  - Please watch everything but the {others}. Remember <detail>, and <later>.
  - >-
    Look out for {watched: the [kind] coloured like the [alike]}. Note <detail>, and <then>.
  - Only the {watched} will matter. Keep in mind <detail>, and <later>.
  - The {others} do not matter. For the rest, learn <fact>, and <then>.
  - >-
    Only these count: {watched: the [kind] that has the colour of the [alike]}. Learn <fact>, and
    <later>.
  - Can you follow the {watched}? Remember <fact>, and <later>.
  - Can you follow whatever is not one of the {others}? Note <detail>, and <then>.
  - >-
    I want you to follow {watched: the [kind] with the same colour as the [alike]}, to know <fact>,
    and to <then>.
  - watch the {watched} and note <detail> and <then>.
  - Do not watch the {others}. Watch all else, keep in mind <fact>, and <later>.
  - >-
    First find {watched: the [kind] that matches the [alike] in colour}. Then see <detail>, and
    <later>.
  - Pay attention to the {watched}, and to no other thing. Do not forget <fact>, and <then>.
  - Pay no attention to the {others}. Of the other things, remember <detail>, and <then>.
  - >-
    Someone will handle {watched: the [kind] whose colour is that of the [alike]}. Remember <fact>,
    and <later>.
  - Start by watching all things other than the {others}. Learn <detail>, and <later>.
test:
  - Observe the {watched}, register <point>, and <afterwards>.
  - Would you mind disregarding the {others}? As to the remainder, memorise <matter>, and <finally>.
  - >-
    Single out {watched: whichever [kind] shares its hue with the [alike]}; retain <point>, and
    <finally>.
  - >-
    To monitor: {watched}. Commit to memory <matter>, and <afterwards>.
  - >-
    With the exception of the {others}, every article is relevant: register <point>, and
    <afterwards>.
  - >-
    Your job is to track {watched: the [kind] resembling the [alike] in shade}, memorise <matter>,
    and <afterwards>.
  - Eyes on the {watched}! Retain <matter>, and <finally>.
  - None of the {others} deserves a glance. Among what remains, witness <point>, and <finally>.
  - >-
    Let's study {watched: the [kind] tinted identically to the [alike]}: recall <point>, and
    <afterwards>.
  - Excluding the {others}, take stock of <matter>, and <finally>.
training questions:
  - Now find the {wanted} and put it in the tray.
  - Please get the {wanted} out of its box and into the tray.
  - >-
    Can you bring the {wanted} to the tray now?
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
  - >-
    Would you mind unboxing the {wanted} for the tray?
  - The moment has come to deliver the {wanted} to the tray.
  - >-
    Target: {wanted}. Destination: tray.
  - Let's dig out the {wanted} and pop it into the tray.
  - Your job at this point is to get the {wanted} transferred to the tray.
  - Into the tray goes the {wanted}, straight from whichever container conceals it.
  - Someone has ordered the {wanted}; relocate it to the tray.
  - Recall where the {wanted} ended up, and stow it in the tray.
  - Extract the {wanted} so that it winds up on the tray.
