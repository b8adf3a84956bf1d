title: Never acknowledge.
rules: [handshake.no-acknowledgement, handshake.silent-until-acknowledged, handshake.metadata-paced]
takes: 4s
steps:
  - pause: 4s
