title: Follow the acknowledgement at once with commands, as an idle gator does.
rules: framing.joined-commands
steps:
  - require: select
  - acknowledge: {wait: evidence}
  - deactivate_timeline: {joined: true, if: deactivate_timeline}
  - stop: {joined: true}
  - stop_job: {joined: true, if: select_job}
