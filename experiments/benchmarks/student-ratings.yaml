# One of a pupil's trapezoidal ratings from the other three. Public data: see data/README.md.
task: fuzzy
data:
  file: student_ratings.csv
  inputs: [M1, M2, M3]
  targets: [S1]
  missing: drop
  variables:
    M1: {corners: [M1_inf0, M1_inf1, M1_sup1, M1_sup0], range: [0, 10]}
    M2: {corners: [M2_inf0, M2_inf1, M2_sup1, M2_sup0], range: [0, 10]}
    M3: {corners: [M3_inf0, M3_inf1, M3_sup1, M3_sup0], range: [0, 10]}
    S1: {corners: [S1_inf0, S1_inf1, S1_sup1, S1_sup0], range: [0, 10]}
split: {folds: 5}
seeds: [0, 1, 2]
trainers: [fuzzy-lm, bcrisp, vertex, fuzzy-linear, centre-range]
