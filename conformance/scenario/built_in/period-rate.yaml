title: Time the samples of a 100 ms period.
rules: [capture.rate, capture.clock, capture.time-order]
takes: 1.5s
steps:
  - acknowledge
  - select: {any: 1}
  - select: {any: 1, period: 100ms}
  - pause: 1.1s
