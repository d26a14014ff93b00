# Coupled electric drives (Wigren and Schoukens), record 1: motor voltage to the belt's speed, whose sign
# the sensor does not see.
task: identify
data:
  file: DATAUNIF.csv
  inputs: [u11]
  targets: [z11]
  rows: [0, 400]
split:
  test: {rows: [400, 500]}
  warmup: 10
seeds: [0, 1, 2, 3, 4]
trainers: [state-space, narx, arx]
