# The cost of the same epochs at 5 and at 20 cuts. Synthetic data.
task: fuzzy
data:
  generator: {name: fuzzy-function, random_cases: 1000}
trainers:
  - {use: bcrisp, label: bcrisp-5, cuts: 5, epochs: 100}
  - {use: bcrisp, label: bcrisp-20, cuts: 20, epochs: 100}
  - {use: bafuzzy, label: bafuzzy-5, cuts: 5, epochs: 100}
  - {use: bafuzzy, label: bafuzzy-20, cuts: 20, epochs: 100}
