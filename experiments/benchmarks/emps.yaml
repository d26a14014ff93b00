# A robot's prismatic joint with friction (Janot, Gautier and Brunot 2019): force to position, in metres.
# The test record adds pulses to the force.
task: identify
data:
  file: DATA_EMPS.mat
  inputs: [vir]
  targets: [qm]
split:
  test: {file: DATA_EMPS_PULSES.mat}
  warmup: 20
seeds: [0, 1, 2, 3, 4]
trainers: [state-space, narx, arx]
