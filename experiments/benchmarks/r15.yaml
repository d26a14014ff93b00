# Fifteen clusters in a plane, eight of them close together (Veenman, Reinders and Backer 2002).
task: cluster
data:
  file: r15.csv
  targets: [cluster]
seeds: [0, 1, 2, 3, 4]
trainers:
  - psom
  - {use: psom, label: psom-paper, rule: share, units: 30, min_share: 0.0333}  # half of 40 rows in 600
  - {use: som, shape: [1, 15], mode: online, final_width: 0.1}
