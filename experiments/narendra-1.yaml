# Narendra and Parthasarathy's second-order plant (synthetic): trained on random input, tested on a sine.
task: identify
data:
  generator: {name: narendra-1, steps: 2000}
split:
  test:
    generator: {name: narendra-1, steps: 200, input: sine}
  warmup: 20
seeds: [0, 1, 2]
trainers:
  - state-space
  - narx
  - {use: narx-fixed-feedback, units: 10, lags: {u: [1], y: [1, 2]}}
  - {use: narx-classic, units: 10, lags: {u: [1], y: [1, 2]}}
  - esn
  - arx
