# A diode circuit between two filters (Schoukens, Suykens and Ljung 2009). Errors are in volts.
task: identify
data:
  file: WienerHammerBenchMark.mat
  inputs: [uBenchMark]
  targets: [yBenchMark]
  rows: [5200, 105200]
split:
  test: {rows: [105200, 184000]}
  warmup: 50
seeds: [0, 1, 2, 3, 4]
trainers: [state-space, narx, arx]
