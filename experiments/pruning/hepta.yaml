# The paper's learning with and without pruning, for the same final size, on Hepta (Ultsch 2005).
# min_share is half of the smallest cluster's share, as the paper advises.
task: cluster
data: {file: hepta.csv, target: cluster}
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
trainers:
  - {use: psom, label: pruned, rule: share, units: 14, min_share: 0.0707, min_units: 7}
  - {use: psom, label: unpruned, rule: share, units: 7, min_share: 0, penalty: 0}
