# A flexible robot arm, torque to acceleration (DaISy 96-009). There is no official split. The record's
# second half nearly mirrors its first, so the test rows bring little new excitation.
task: identify
data:
  file: robot_arm.dat
  columns: [torque, acceleration]
  targets: [acceleration]
  rows: [0, 800]
split:
  test: {rows: [800, 1024]}
  warmup: 20
seeds: [0, 1, 2, 3, 4]
trainers: [state-space, narx, narx-fixed-feedback, narx-classic, esn, arx]
