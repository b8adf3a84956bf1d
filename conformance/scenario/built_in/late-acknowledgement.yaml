title: Acknowledge after 5.5 s.
rules: [handshake.late-acknowledgement, handshake.late-structure]
takes: 9s
steps:
  - pause: 5.5s  # Past the 3 s that Arm NN waits, and the 5 s that others may.
  - acknowledge
  - require: timeline
  - activate_timeline: {wait: replies}
  - await_events
