# A DC motor that drives a generator (Lacerda Junior and co-authors, from SysIdentPy).
task: identify
data:
  file: dc_generator.csv
  inputs: [u]
  targets: [y]
split: {test_fraction: 0.5, warmup: 20}
seeds: [0, 1, 2, 3, 4]
trainers: [state-space, narx, narx-fixed-feedback, narx-classic, esn, arx]
