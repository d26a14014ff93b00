# y = A x1 + B x2^2, with fuzzy inputs and fuzzy coefficients.
# Synthetic data, reconstructed from the outline in Villarreal and Arango (2014).
task: fuzzy
data:
  generator: {name: fuzzy-function}
split:
  test: {generator: {name: fuzzy-function, random_cases: 500}}
seeds: [0, 1, 2]
trainers: [fuzzy-lm, bcrisp, agcrisp, bafuzzy, befuzzy, vertex, fuzzy-linear, constant]
