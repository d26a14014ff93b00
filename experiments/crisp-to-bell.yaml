# Crisp inputs, bell-shaped outputs: the model itself must supply the uncertainty.
# Synthetic data, reconstructed from the outline in Villarreal and Arango (2014).
task: fuzzy
data:
  generator: {name: crisp-to-bell}
split:
  test: {generator: {name: crisp-to-bell, random_cases: 500}}
seeds: [0, 1, 2]
trainers: [fuzzy-lm, bcrisp, agcrisp, bafuzzy, befuzzy, vertex, fuzzy-linear, constant]
