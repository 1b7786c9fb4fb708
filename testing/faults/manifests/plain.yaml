# It has no resources, and never asks.
server: {name: plain}
tools:
  wait: {description: Wait as a task., task: optional}
