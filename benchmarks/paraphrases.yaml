# Model-written wordings, by task id, that are in no task file and so in no demonstration.
"2":
  - The butter goes into whichever basket has a light on, and the popcorn follows it there.
  - Find the basket with the glowing lamp. Place the butter inside, then the popcorn as well.
"4":
  - >-
    Inspect the drawers from the top down, pushing each shut. Go back to the one with something
    inside, leave the butter there, and shut it.
  - >-
    Go through the three drawers in order, top to bottom, and close each. The butter belongs in the
    drawer that is occupied, so open that again, and close it afterwards.
"7":
  - Empty some tomato sauce into the frypan {count}, and then stow the bottle in the drainer.
  - The frypan needs tomato sauce poured in {count}. Afterwards the sauce goes in the drainer.
"12":
  - >-
    Place the cookies inside the drawer with the light on and push it shut. Pull that drawer out
    again for the chocolate pudding, and shut it.
  - >-
    The cookies and then the chocolate pudding go into the drawer that the lamp marks. Close it
    after each.
"20":
  - >-
    Place the cookies inside the microwave with the light on and swing it shut. Open that microwave
    again for the chocolate pudding, and shut it.
  - >-
    The cookies and then the chocolate pudding go into the microwave that the lamp marks. Close it
    after each.
"22":
  - >-
    Drizzle the tomato sauce on the cookies {count}, and set the bottle down on its original mat.
    The cookies then go into the microwave, with the door shut.
  - >-
    The cookies need tomato sauce poured over them {count}. Bring the sauce back to the mat where it
    was, and close the cookies in the microwave.
"25":
  - Transfer the butter to the other plate, and then do the same with the cream cheese.
  - First the butter and then the cream cheese should each end up on the plate it did not start on.
