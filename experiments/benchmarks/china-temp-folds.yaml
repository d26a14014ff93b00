# The fourth quarter's temperature interval from the other three, at Chinese weather stations.
# A station's years fall on both sides of a fold. Public data: see data/README.md.
task: fuzzy
data:
  file: china_temp.csv
  inputs: [T1, T2, T3]
  targets: [T4]
  variables:
    T1: {corners: [LB_T1, UB_T1]}
    T2: {corners: [LB_T2, UB_T2]}
    T3: {corners: [LB_T3, UB_T3]}
    T4: {corners: [LB_T4, UB_T4]}
split: {folds: 5}
trainers:
  # All cuts of an interval are alike, so two are enough.
  - {use: fuzzy-lm, cuts: 2}
  - {use: bcrisp, cuts: 2}
  - {use: fuzzy-linear, cuts: 2}
  - {use: centre-range, cuts: 2}
