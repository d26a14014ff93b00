# Fang's classifier and the default on nine species of grain pest. The data is synthetic.
task: classify
data:
  file: ../data/pests.csv
  targets: [species]
split: {folds: 5}
trainers: [sugeno, sugeno-gd, svc, lda]
