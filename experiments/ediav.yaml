# Environmental impact of landfills: 34 inputs in words give the final coefficient CFIN.
# The cases are synthetic, rated by the published EDIAV expert model. The paper's own cases are unpublished.
# ediav-formula.yaml has that model and its words, and ../data/ediav.csv has these 34 cases.
task: fuzzy
data:
  generator: {name: ediav}
split:
  test: {generator: {name: ediav, cases: 1000, seed: 1}}
seeds: [0, 1, 2]
trainers:
  - fuzzy-lm
  # The paper's network: the inputs and a bias feed one sigmoid neuron.
  - {use: bcrisp, hidden: [], output: sigmoid}
  - {use: agcrisp, hidden: [], output: sigmoid}
  - {use: bafuzzy, hidden: [], output: sigmoid}
  - {use: befuzzy, hidden: [], output: sigmoid}
  - {use: vertex, hidden: [], output: sigmoid}
  - fuzzy-linear
  - constant
