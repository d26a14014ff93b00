# Six synthetic Gaussian clusters. Both kinds of psom have to find their number; the maps are given a size.
task: cluster
data:
  file: ../data/blobs.csv
  targets: [cluster]
seeds: [0, 1, 2]
trainers:
  - psom
  - {use: psom, label: psom-paper, rule: share, units: 20, min_share: 0.083}  # half of one cluster's share
  - {use: som, label: som-chain, shape: [1, 6], mode: online, final_width: 0.1}
  - {use: som, label: som-hexagonal, shape: [8, 10], topology: hexagonal}
  # The same learning with and without pruning, for the same final size.
  - {use: psom, label: pruned, rule: share, units: 20, min_share: 0.083, min_units: 6}
  - {use: psom, label: unpruned, rule: share, units: 6, min_share: 0, penalty: 0}
