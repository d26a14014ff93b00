# The experiment of de Deus, de Castro and Portugheis (1999): 7 frequencies, 3 chips, other users and no noise.
# `fnett show` prints a run's weights as their figure 6. data/fh_cdma_example.csv is their worked example.
task: decode
data:
  generator: {name: fh-cdma, q: 7, l: 3, users: 3}
trainers:
  - {use: psom, rule: share, units: 14}
  - {use: psom, label: psom-binarised, rule: share, units: 14, weights: binarised}
  - som
  - majority-logic
