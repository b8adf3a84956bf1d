title: Select a period of 1 microsecond.
rules: [selection.period-minimum, selection.tiny-period-survived, selection.echo-matches,
        capture.rate]
harmful: true
steps:
  - acknowledge
  - select: {any: 1}
  - stop
  - select: {any: 1, period: 1us}
  - pause: 400ms
  - stop
