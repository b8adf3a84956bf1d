title: Acknowledge after 3.6 s.
rules: [handshake.late-acknowledgement, handshake.late-structure]
takes: 9s
steps:
  - pause: 3.6s  # Well past the 3 s that Arm NN waits.
  - acknowledge
  - require: timeline
  - activate_timeline: {wait: replies}
  - await_events
