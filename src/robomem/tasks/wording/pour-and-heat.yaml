# Model-written.
tasks:
  "22": {}
training:
  - >-
    Pour the tomato sauce over the cookies {count} and return it to the same mat. Then put the
    cookies in the microwave and close it.
  - >-
    Pick up the tomato sauce, pour it on the cookies {count}, and put it back where it was. Then
    shut the cookies in the microwave.
  - >-
    Please pour tomato sauce over the cookies {count}. Set the bottle on the mat it started on, then
    place the cookies in the microwave and shut the door.
  - >-
    Remember which mat the tomato sauce is on. Pour it over the cookies {count}, put it back there,
    and shut the cookies in the microwave.
  - >-
    Can you pour the tomato sauce over the cookies {count}, put it back on its mat, and then close
    the cookies in the microwave?
  - >-
    I want tomato sauce poured on the cookies {count}, the bottle back on its own mat, and then the
    cookies shut in the microwave.
  - >-
    First pour the tomato sauce over the cookies {count}. Next return it to its mat. Last, open the
    microwave, put in the cookies, and close it.
  - >-
    pour tomato sauce on the cookies {count}, put it back on the same mat, put the cookies in the
    microwave and close it.
  - >-
    Once you have poured the tomato sauce over the cookies {count} and put it back in its place,
    shut the cookies in the microwave.
  - >-
    Count your pours: tip the tomato sauce over the cookies {count}. It goes back on the mat you
    took it from. The cookies then go in the microwave, door closed.
  - >-
    Grab the tomato sauce and pour over the cookies just {count}. Leave it where you found it. Move
    the cookies into the microwave and shut it.
  - >-
    Shut the cookies in the microwave, but first pour the tomato sauce over them {count} and put it
    back on its own mat.
  - >-
    Start by pouring the tomato sauce over the cookies {count}, and stand it on its first mat again.
    End with the cookies in the closed microwave.
  - >-
    Lift the tomato sauce off its mat, pour it onto the cookies {count}, and set it on that mat
    again. After that, load the microwave with the cookies and close it.
  - >-
    Hold the tomato sauce above the cookies and pour {count}. Take it back to its mat, then take the
    cookies to the microwave and shut them in.
  - >-
    Add tomato sauce to the cookies by pouring {count}, no more. Place the bottle back on the same
    mat. Place the cookies in the microwave and close the door.
test:
  - >-
    Drizzle the cookies with tomato sauce {count}, restore the bottle to its original position, and
    enclose the cookies in the microwave.
  - >-
    Dispense tomato sauce over the cookies {count} before replacing it on whichever mat it occupied;
    afterwards seal the cookies in the microwave.
  - >-
    Would you mind splashing tomato sauce on the cookies {count}, parking it exactly where it began,
    and popping the cookies in the microwave with the door closed?
  - >-
    Having doused the cookies with tomato sauce {count} and replaced the bottle on its former mat,
    stow them in the microwave and close up.
  - >-
    Step 1: tomato sauce over the cookies, {count}. Step 2: bottle to its original mat. Step 3:
    cookies into the microwave, door shut.
  - >-
    Let's trickle tomato sauce over the cookies {count}, tidy the bottle onto the mat it left, and
    tuck the cookies inside the microwave, closing it.
  - >-
    The recipe calls for tomato sauce tipped over the cookies {count}. Its original mat is where it
    lives afterwards, and the cookies finish behind the microwave's shut door.
  - >-
    Your job is to upend the tomato sauce over the cookies {count}, get it onto its former mat, and
    get the cookies closed inside the microwave.
  - >-
    Into the microwave go the cookies, door closed, though not until they have been drizzled with
    tomato sauce {count} and the bottle is on its original mat.
  - >-
    Borrow the tomato sauce to give the cookies a dash, {count} in total. Replace it on the very
    same mat, then deposit the cookies in the microwave and close up.
