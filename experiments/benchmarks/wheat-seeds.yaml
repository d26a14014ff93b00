# Seven shape features of the kernels of three wheat varieties (Charytanowicz et al. 2010).
task: classify
data:
  file: wheat_seeds.csv
  targets: [class]
split: {folds: 5}
seeds: [0, 1, 2, 3, 4]
trainers: [sugeno, {use: sugeno-gd, sets: 2}, svc, lda]
