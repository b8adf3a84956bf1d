side: host
steps:
  - request: {op: capture, period_us: 10000}
  - connect: {connection: a, byte_order: big, seed: 3, ahead: 1s, least_period: 5ms, strays: true}
  - metadata: {pid: 7, process_name: "a\xff", max_data_length: 4096}
  - declare: [NPU/Jobs, {name: NPU/Cycles, uid: 9, cores: 2, device: npu, set: pmu, class: absolute}]
    cuts: [4]
    unfinished: true
  - serve: {samples: 2, values: {NPU/Cycles: 7}, jobs: true}
  - serve: {values: [{name: Cycles, core: 1, value: 8}], redeclares: true}
  - expect: {line: {event: value, value: 8}}
  - send: {type: timeline_directory, layout: {short_end: true}}
  - send: {type: timeline_messages, messages: [{type: label, guid: 1, text: name}]}
    faulty: true
  - probe
  - limit
  - metadata: {connection: b}
  - flood
  - hang_up
