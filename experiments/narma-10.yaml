# NARMA-10 (synthetic): the usual test of a reservoir's memory.
task: identify
data:
  generator: {name: narma-10, steps: 2000}
split:
  test:
    generator: {name: narma-10, steps: 1000, seed: 1}
  warmup: 50
seeds: [0, 1, 2]
trainers:
  - state-space
  - narx
  - {use: narx-fixed-feedback, units: 10, lags: 10}
  - {use: narx-classic, units: 10, lags: 10}
  - esn
  - arx
