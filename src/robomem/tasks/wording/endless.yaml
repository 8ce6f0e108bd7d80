# Model-written.
tasks:
  "endless": {}
training:
  - >-
    Note which mat each thing is held over. When one comes to the counter, put it on that mat. Each
    showing is used once, oldest first.
  - >-
    Note which mat each thing is held over. Take each arrival on the counter there. Go by its first
    showing that you have not used yet.
  - >-
    Note which mat each thing is held over. Move whatever is left on the counter to its mat. If it
    has several still open, take the oldest.
  - >-
    Note which mat each thing is held over. Carry things from the counter to where they were shown,
    using up each one's showings in order.
  - >-
    Please remember the mat over which you see each thing. When one comes to the counter, put it on
    that mat. Each showing is used once, oldest first.
  - >-
    Please remember the mat over which you see each thing. Take each arrival on the counter there.
    Go by its first showing that you have not used yet.
  - >-
    Please remember the mat over which you see each thing. Move whatever is left on the counter to
    its mat. If it has several still open, take the oldest.
  - >-
    Please remember the mat over which you see each thing. Carry things from the counter to where
    they were shown, using up each one's showings in order.
  - >-
    Things are shown over mats to book them. When one comes to the counter, put it on that mat. Each
    showing is used once, oldest first.
  - >-
    Things are shown over mats to book them. Take each arrival on the counter there. Go by its first
    showing that you have not used yet.
  - >-
    Things are shown over mats to book them. Move whatever is left on the counter to its mat. If it
    has several still open, take the oldest.
  - >-
    Things are shown over mats to book them. Carry things from the counter to where they were shown,
    using up each one's showings in order.
  - >-
    Look at where the hand holds each thing. When one comes to the counter, put it on that mat. Each
    showing is used once, oldest first.
  - >-
    Look at where the hand holds each thing. Take each arrival on the counter there. Go by its first
    showing that you have not used yet.
  - >-
    Look at where the hand holds each thing. Move whatever is left on the counter to its mat. If it
    has several still open, take the oldest.
  - >-
    Look at where the hand holds each thing. Carry things from the counter to where they were shown,
    using up each one's showings in order.
test:
  - >-
    Presenting an article above a mat earmarks it for there. Dispatch deliveries from the counter
    accordingly, honouring the earliest outstanding one.
  - >-
    Presenting an article above a mat earmarks it for there. Whatever surfaces on the counter gets
    ferried thither; repeats are served chronologically, once apiece.
  - >-
    Would you mind memorising which mat every item visits? These are bookings. Dispatch deliveries
    from the counter accordingly, honouring the earliest outstanding one.
  - >-
    Would you mind memorising which mat every item visits? These are bookings. Whatever surfaces on
    the counter gets ferried thither; repeats are served chronologically, once apiece.
  - >-
    Groceries hover over their destinations. Dispatch deliveries from the counter accordingly,
    honouring the earliest outstanding one.
  - >-
    Groceries hover over their destinations. Whatever surfaces on the counter gets ferried thither;
    repeats are served chronologically, once apiece.
  - >-
    Your job is to register each presentation as a reservation. Dispatch deliveries from the counter
    accordingly, honouring the earliest outstanding one.
  - >-
    Your job is to register each presentation as a reservation. Whatever surfaces on the counter
    gets ferried thither; repeats are served chronologically, once apiece.
  - >-
    Eyes on the mats, since items are displayed at their targets. Dispatch deliveries from the
    counter accordingly, honouring the earliest outstanding one.
  - >-
    Eyes on the mats, since items are displayed at their targets. Whatever surfaces on the counter
    gets ferried thither; repeats are served chronologically, once apiece.
