# Error rate against the number of users in the paper's system. `fnett report` draws it with the closed form.
task: decode
data:
  generator: {name: fh-cdma, q: 7, l: 3}
sweep:
  data.generator.users: [2, 3, 4, 5, 6, 7]
trainers: [psom, majority-logic]
