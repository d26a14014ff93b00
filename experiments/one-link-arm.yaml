# A simulated one-link arm with 1% noise on its angle: a synthetic stand-in for the paper's measured arm.
task: identify
data:
  generator: {name: one-link-arm, steps: 2000, noise: 0.01}
split:
  test:
    generator: {name: one-link-arm, steps: 1000, seed: 1}
  warmup: 50
seeds: [0, 1, 2]
trainers:
  - state-space
  - narx
  - {use: narx-fixed-feedback, units: 10, lags: {u: [1, 2], y: [1, 2]}}
  - {use: narx-classic, units: 10, lags: {u: [1, 2], y: [1, 2]}}
  - esn
  - arx
