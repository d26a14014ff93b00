# An industrial evaporator with three inputs and three outputs (DaISy). There is no official split.
task: identify
data:
  file: evaporator.csv
  inputs: [u1, u2, u3]
  targets: [y1, y2, y3]
  rows: [0, 3300]
split:
  test: {rows: [3300, 6305]}
  warmup: 50
seeds: [0, 1, 2, 3, 4]
trainers: [state-space, {use: state-space, units: 0, label: linear}, narx, arx]
