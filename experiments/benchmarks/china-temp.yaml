# The fourth quarter's temperature interval from the other three, at Chinese weather stations.
# The test rows are the last stations in the file. Public data: see data/README.md.
task: fuzzy
data:
  file: china_temp.csv
  rows: [0, 675]
  inputs: [T1, T2, T3]
  targets: [T4]
  variables:
    T1: {corners: [LB_T1, UB_T1]}
    T2: {corners: [LB_T2, UB_T2]}
    T3: {corners: [LB_T3, UB_T3]}
    T4: {corners: [LB_T4, UB_T4]}
split:
  test: {rows: [675, 899]}
seeds: [0, 1, 2]
trainers:
  # All cuts of an interval are alike, so two are enough.
  - {use: fuzzy-lm, cuts: 2}
  - {use: bcrisp, cuts: 2}
  - {use: fuzzy-linear, cuts: 2}
