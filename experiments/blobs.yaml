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
