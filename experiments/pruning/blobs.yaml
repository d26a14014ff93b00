# The paper's learning with and without pruning, for the same final size, on six synthetic clusters.
# min_share is half of the smallest cluster's share, as the paper advises.
task: cluster
data: {file: ../../data/blobs.csv, target: cluster}
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
trainers:
  - {use: psom, label: pruned, rule: share, units: 20, min_share: 0.083, min_units: 6}
  - {use: psom, label: unpruned, rule: share, units: 6, min_share: 0, penalty: 0}
