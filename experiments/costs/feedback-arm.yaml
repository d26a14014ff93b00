# The work of training one network with and without fixed feedback weights, for more and more epochs.
# The plant is synthetic.
task: identify
data:
  generator: {name: one-link-arm, steps: 2000, noise: 0.01}
split:
  test:
    generator: {name: one-link-arm, steps: 1000, seed: 1}
  warmup: 50
  validation: 0
seeds: [0, 1, 2]
sweep:
  epochs: [1, 2, 3, 5, 10, 20, 40]
trainers:
  - {use: narx-fixed-feedback, label: fixed, units: 10, lags: {u: [1, 2], y: [1, 2]}}
  - {use: narx-classic, label: classic, units: 10, lags: {u: [1, 2], y: [1, 2]}}
