# Jang's task (1993): the Mackey-Glass series six steps ahead, from four earlier values, with 16 rules.
task: regress
data:
  file: mackey_glass_jang.csv
  rows: [0, 500]
  targets: [x_next6]
split:
  test: {rows: [500, 1000]}
seeds: [0, 1, 2, 3, 4]
trainers:
  - {use: sugeno, label: grid, rules: grid, sets: 2}
  - sugeno
  - {use: sugeno-gd, sets: 2}
