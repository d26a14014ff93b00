# The Silverbox (Wigren and Schoukens 2013), an electronic Duffing oscillator. Errors are in volts.
# Tested on more multisines of the kind that it is trained on.
task: identify
data:
  file: SNLS80mV.csv
  inputs: [V1]
  targets: [V2]
  rows: [40650, 105712]
split:
  test: {rows: [105712, 127400]}
  warmup: 50
seeds: [0, 1, 2, 3, 4]
trainers: [state-space, narx, arx]
