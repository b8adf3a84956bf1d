title: Send the acknowledgement in two pieces.
rules: framing.split-header
harmful: true
steps:
  - acknowledge: {cuts: 3}
