# Fang reports on six species: these are the first six of the synthetic nine.
task: classify
data:
  file: ../data/pests.csv
  rows: [0, 600]
  targets: [species]
split: {folds: 5}
trainers: [sugeno, sugeno-gd, svc, lda]
