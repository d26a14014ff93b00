# The work that each way of finding crisp weights needs to reach the same training error. Synthetic data.
task: fuzzy
data:
  generator: {name: fuzzy-function}
seeds: [0, 1, 2, 3, 4]
trainers:
  - {use: agcrisp, goal: 0.001, epochs: 2000}
  - {use: bcrisp, label: bcrisp-numeric, gradient: numeric, goal: 0.001}
  - {use: bcrisp, goal: 0.001}
