# The paper's learning with and without pruning, for the same final size, on R15 (Veenman, Reinders and Backer 2002).
# min_share is half of the smallest cluster's share, as the paper advises.
task: cluster
data: {file: r15.csv, target: cluster}
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
trainers:
  - {use: psom, label: pruned, rule: share, units: 30, min_share: 0.0333, min_units: 15}
  - {use: psom, label: unpruned, rule: share, units: 15, min_share: 0, penalty: 0}
