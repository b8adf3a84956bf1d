title: Time the samples of a 1.1 s period.
rules: [capture.rate, capture.follows-selection]
takes: 3.5s
steps:
  - acknowledge
  - select: {any: 1, period: 1.1s}
