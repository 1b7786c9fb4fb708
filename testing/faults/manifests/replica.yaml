server: {name: replica}
types:
  Job:
    fields:
      label: str
      ms: {type: int, minimum: 0, default: 0, description: How long it works before its effect.}
      size: {type: int, minimum: 0, default: 0, description: How much padding its result has.}
      weight: float?
questions: []
tools:
  work: {description: Work as a task., task: required, input: Job}
  work_on: {description: Work as a task and ignore a cancel., task: required, input: Job}
  work_and_ask: {description: Work as a task and then ask for a yes., task: required, input: Job}
  confirm_and_work: {description: Work as a task after a yes., task: required, confirm: "Do {label}?", input: Job}
  confirm: {description: Work after a yes., confirm: "Do {label}?", input: Job}
  touch: {description: Change a board., input: {board: int}}
  remove: {description: Remove a tool from this replica., input: {name: str}}
resources:
  board: {uri: "replica://boards/{number}", description: Something to subscribe to., input: {number: int}}
