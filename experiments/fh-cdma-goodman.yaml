# The system of Goodman, Henry and Prabhu (1980), which carries 209 users at a bit error of 0.001.
task: decode
data:
  generator: {name: fh-cdma, q: 256, l: 19, messages: 50000}
sweep:
  data.generator.users: [190, 209, 230, 250]
trainers: [psom, majority-logic]
