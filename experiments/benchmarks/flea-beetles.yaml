# Six body measurements of three species of flea beetle (Lubischew 1962).
task: classify
data:
  file: flea_beetles.csv
  targets: [species]
split: {folds: 5}
seeds: [0, 1, 2, 3, 4]
trainers: [sugeno, sugeno-gd, svc, lda]
