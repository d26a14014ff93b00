# Narendra and Parthasarathy's plant with a cubed input (synthetic): trained on random input, tested on sines.
task: identify
data:
  generator: {name: narendra-2, steps: 2000}
split:
  test:
    generator: {name: narendra-2, steps: 200, input: sine}
  warmup: 20
seeds: [0, 1, 2]
trainers:
  - state-space
  - narx
  - {use: narx-fixed-feedback, units: 10, lags: {u: [1], y: [1]}}
  - {use: narx-classic, units: 10, lags: {u: [1], y: [1]}}
  - esn
  - arx
