# Cascaded tanks with overflow (Schoukens, Mattsson, Wigren and Noël): pump voltage to water level, in volts.
task: identify
data:
  file: dataBenchmark.csv
  inputs: [uEst]
  targets: [yEst]
split:
  test: {inputs: [uVal], targets: [yVal]}
  warmup: 50
seeds: [0, 1, 2, 3, 4]
trainers: [state-space, narx, narx-fixed-feedback, narx-classic, esn, arx]
