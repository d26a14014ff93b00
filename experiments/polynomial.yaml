# A quartic, extended exactly to 40 triangles. It is not monotone, so interval arithmetic overestimates it.
# Synthetic data, reconstructed from the outline in Villarreal and Arango (2014).
task: fuzzy
data:
  generator: {name: polynomial}
split:
  test: {generator: {name: polynomial, random_cases: 500}}
seeds: [0, 1, 2]
trainers: [fuzzy-lm, bcrisp, agcrisp, bafuzzy, befuzzy, vertex, fuzzy-linear, constant]
