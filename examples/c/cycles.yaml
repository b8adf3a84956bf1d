# Each NPU runs each network three times: 18,000,000 cycles for one, and 7,000,000 for the other.
title: Each job and each cycle is counted once, also across a wrap of the register
steps:
  - acknowledge
  - select: {counters: all, period: 10ms}
  - request: {op: run, jobs: 12}
  - expect: {counter: NPU/Jobs run, total: 12}
  - expect: {counter: {name: NPU/Cycles, device: npu0}, total: 75000000}
  - expect: {counter: {name: NPU/Cycles, device: npu1}, total: 75000000}
  - expect: {counter: NPU/Queue depth, level: 0}
  - expect: {run: {type: inference, of: classifier}, count: 6}
