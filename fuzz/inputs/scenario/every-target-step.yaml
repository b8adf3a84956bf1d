title: Every step for a target
rules: [capture.rate]
harmful: yes
takes: 1.5s
steps:
  - request: {op: add_counter, category: C, name: N, class: delta}
  - acknowledge: {cuts: [3], gap: 1ms}
  - require: [counters, timeline]
  - select: {counters: &both [Core/Cycles, {name: Pages, device: npu, set: pmu, core: 0}, 7], period: 10ms}
  - select: {any: 2, joined: true, if: select}
  - select_job: {counters: *both, object_id: 0x7}
  - repeat: 3
    steps: [stop, stop_job, request_directory, activate_timeline, deactivate_timeline, pause: 1ms]
  - send: {type: raw, family: 0, id: 9, hex: "00"}
    wait: read
  - send: {hex: 0000010000000000}
  - run: "true"
  - request: {op: work, amount: 1.5}
    within: 2s
  - expect: {counter: Cycles, total: {min: 1, max: 1.0e+9}, since: start}
  - expect: {counter: {uid: 30}, level: 0, for: 1s}
  - expect: {counter: Cycles, rate: {max: 5}}
  - expect: {packet: job_capture, fields: {object_id: 7, values: [{value: {min: 1}}]}, count: 2}
  - expect: {entity: {type: layer, parent: net}}
  - expect: {run: {type: inference, of: net}, duration: {max: 5ms}}
  - expect: {silence: 10ms, counters: [Cycles]}
  - expect: {command: "true", within: 1s}
  - await_events
  - stall
  - sip
  - resume
  - look: round
  - hang_up
  - connect: {within: 1s}
  - expect: alive
  - end
