# Seven clusters in three dimensions (Ultsch 2005).
task: cluster
data:
  file: hepta.csv
  targets: [cluster]
seeds: [0, 1, 2, 3, 4]
trainers:
  - psom
  - {use: psom, label: psom-paper, rule: share, units: 14, min_share: 0.0707}  # half of 30 rows in 212
  - {use: som, shape: [1, 7], mode: online, final_width: 0.1}
