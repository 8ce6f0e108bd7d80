# Model-written.
standard:
  - >-
    Move whatever arrives on the counter to the tray. But if it was once held over the {mats.first}
    or the {mats.second}, put it on that mat instead.
  - >-
    A food held over the {mats.first} or the {mats.second} is reserved for that mat. As foods arrive
    on the counter, take reserved ones to their mats and all others to the tray.
  - >-
    Keep the counter clear. Deliver what you were shown over the {mats.first} or the {mats.second}
    to where it was shown, and everything else to the tray.
training:
  - >-
    Take each food that arrives on the counter to the tray, unless you saw it held over the
    {mats.first} or the {mats.second}. Then it goes on that mat.
  - >-
    Please clear the counter as foods come. Those shown over the {mats.first} or the {mats.second}
    go on the mat they were shown over, and the rest in the tray.
  - >-
    Note which foods are held over the {mats.first} and the {mats.second}. When one turns up on the
    counter, put it on its mat. Put any other in the tray.
  - >-
    Foods will arrive on the counter. They go in the tray, except those shown earlier over the
    {mats.first} or the {mats.second}, which go on that mat.
  - >-
    Can you move everything from the counter to the tray, but put foods that were held over the
    {mats.first} or the {mats.second} on the same mat instead?
  - >-
    I want the counter kept empty. Use the tray, but a food that you saw over the {mats.first} or
    the {mats.second} belongs on that mat.
  - >-
    counter foods go in the tray, but ones shown over the {mats.first} or the {mats.second} go on
    that mat.
  - >-
    First see what is held over the {mats.first} and the {mats.second}. Then, as foods reach the
    counter, place those on their mats and the others in the tray.
  - >-
    Remember the foods shown above the {mats.first} and the {mats.second}. Each goes from the
    counter to its own mat. Everything else goes from the counter to the tray.
  - >-
    For each food on the counter: was it ever held over the {mats.first} or the {mats.second}? If
    so, set it on that mat. If not, drop it in the tray.
  - >-
    Someone will hold foods over the {mats.first} and the {mats.second} to mark them. Carry marked
    foods from the counter to their mat, and unmarked ones to the tray.
  - >-
    Look out for foods over the {mats.first} or the {mats.second}; the other mat does not count.
    Bring them from the counter to that mat, and the rest to the tray.
  - >-
    Pick up whatever is left on the counter. If it was shown over the {mats.first} or the
    {mats.second}, leave it there. Otherwise leave it in the tray.
  - >-
    Sort the foods that come to the counter: onto the {mats.first} or the {mats.second} if they were
    held over it, and into the tray if not.
  - >-
    Start by watching the {mats.first} and the {mats.second}. A food held over one of them goes on
    it when it reaches the counter. Other foods there go in the tray.
  - >-
    Do not let foods stay on the counter. Store them in the tray, apart from any shown over the
    {mats.first} or the {mats.second}, which go on that mat.
test:
  - >-
    Deliveries to the counter default to the tray. Anything previously presented above the
    {mats.first} or the {mats.second} is deposited on that mat instead.
  - >-
    Would you mind ferrying arrivals from the counter to the tray, diverting those displayed over
    the {mats.first} or the {mats.second} to the mat concerned?
  - >-
    Groceries that hover over the {mats.first} or the {mats.second} are earmarked for it. Route
    earmarked arrivals from the counter accordingly, and the remainder to the tray.
  - >-
    Source: counter. Rule: tray. Exception: an item presented over the {mats.first} or the
    {mats.second} ends up on that mat.
  - >-
    Let's tidy the counter into the tray, while honouring the bookings made by raising an item above
    the {mats.first} or the {mats.second}: it goes onto that mat.
  - >-
    Your job is to get every arrival off the counter, onto whichever of the {mats.first} and the
    {mats.second} it was exhibited above, or failing that into the tray.
  - >-
    Into the tray goes whatever lands on the counter, though not if it has visited the {mats.first}
    or the {mats.second}, in which case that mat gets it.
  - >-
    Having witnessed items above the {mats.first} and the {mats.second}, send them there when they
    surface on the counter; stow the remaining arrivals in the tray.
  - >-
    Presenting an item over the {mats.first} or the {mats.second} assigns it to that mat. Dispatch
    each arrival on the counter to its assigned mat, or else the tray.
  - >-
    Disregard the third mat. Items displayed at the {mats.first} or the {mats.second} are shifted
    there from the counter, whereas other arrivals wind up in the tray.
