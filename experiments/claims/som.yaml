set:
  fh-cdma-goodman.yaml:
    sweep.data.generator.users: "[209, 210]"
    data.generator.messages: "200000"
  fh-cdma.yaml: {seeds: "[0, 1, 2, 3, 4]"}

# The paper's claims run on its own algorithm, `rule: share`, without fnett's split-and-merge and final means.
claims:
  - id: psom-units
    source: &psom de Deus, de Castro and Portugheis 1999
    statement: On the 7 patterns of Q = 7 and L = 3, pruning finds the 7 units by itself.
    data: published
    controls:
      - what: learning off
        change: {from-7: {rate: 0}, from-14: {rate: 0}}
      - what: pruning off
        change: {from-14: {min_share: 0}}
    checks:
      - what: share of 100 seeds that end with 7 units, from 14
        of: &seven {spec: fh-cdma-pruning.yaml, trainer: from-14, column: units, equals: 7, summary: mean}
        at_least: 0.99
        tolerance: 1.05
      - what: the same, judged as "usually"
        of: *seven
        at_least: 0.8
        tolerance: 1.05
      - what: share that lose no message, from 14
        of: {spec: fh-cdma-pruning.yaml, trainer: from-14, column: messages_lost, equals: 0, summary: mean}
        at_least: 0.8
        tolerance: 1.05
      - what: share that lose no message, from 7
        of: {spec: fh-cdma-pruning.yaml, trainer: from-7, column: messages_lost, equals: 0, summary: mean}
        at_least: 0.8
        tolerance: 1.05
      - what: the same from 14, with no penalty
        of: {spec: fh-cdma-pruning.yaml, trainer: no-penalty, column: messages_lost, equals: 0, summary: mean}
      - what: the same from 14, with fnett's split-and-merge
        of: {spec: fh-cdma-pruning.yaml, trainer: split-merge, column: messages_lost, equals: 0, summary: mean}
    finding: >-
      It does so in about nine runs of ten, and not reliably. The paper shows one run and gives no rate of success.
      It also gives no formula for its penalty and no schedule. Both are reconstructed, and the schedule was chosen
      with these patterns in view, so the paper's own program may have done better or worse.

  - id: psom-figure-6
    source: *psom
    statement: A unit's weights are 0.198 on the row of one message and -0.033 on the others (figure 6).
    data: published
    controls:
      - what: learning off
        change: {from-14: {rate: 0}}
    checks:
      - what: a run's largest gap from the figure, once the figure is divided by 0.231
        of: {spec: fh-cdma-pruning.yaml, trainer: from-14, column: weight_gap}
        at_most: 0.002  # the figure's rounding
        tolerance: 2
    finding: >-
      The figure is 0.231 times the centred patterns. The paper does not explain that factor, so the weights are
      compared up to it and to the order of the units. The runs that lose a message are far from the figure.

  - id: psom-worked-example
    source: *psom
    statement: Message 3 at address (4, 5, 6) is still decoded as 3 when another user sends (3, 0, 2).
    data: published
    controls:
      - what: learning off
        change: {from-14: {rate: 0}}
    checks:
      - what: share of 100 seeds whose network decodes 3
        of:
          spec: fh-cdma-pruning.yaml
          trainer: from-14
          predict: ../data/fh_cdma_example.csv
          column: message
          equals: 3
          summary: mean
        at_least: 0.95
        tolerance: 1.05
    finding: >-
      The bound leaves room for the runs that lose a message. One example is weak evidence, as the control shows,
      and the error rate in psom-binarised is the better test.

  - id: psom-binarised
    source: *psom
    statement: Setting positive weights to 1 and negative ones to 0 leaves the error rate as it is, that of majority logic.
    data: published
    controls:
      - what: learning off
        change: {psom: {rate: 0}, psom-binarised: {rate: 0}}
    checks:
      - what: word error with binarised weights over that with learned ones
        of: &binarised {spec: fh-cdma.yaml, trainer: psom-binarised, column: test_word_error}
        over: {trainer: psom}
        at_least: 0.96  # three standard errors of 100,000 messages
        at_most: 1.04
        tolerance: 1.05
      - what: the same over that of majority logic
        of: *binarised
        over: {trainer: majority-logic}
        at_least: 1
        at_most: 1
        tolerance: 1
      - what: the same over the exact word error of 3 users
        of: *binarised
        over: {column: test_closed_form_word_error}
        at_least: 0.96
        at_most: 1.04
        tolerance: 1.05
    finding: >-
      The patterns are the paper's. The messages are simulated, as the paper prints no error rate. Learned
      weights are not exactly 0 and 1, so they break ties in their own way, and the two rates agree up to
      sampling error.

  - id: psom-no-worse
    source: *psom
    statement: &no-worse A pruned map is always at least as good as a plain map of its final size with the same rates.
    data: synthetic
    controls:
      - what: learning off
        change: {pruned: {rate: 0}}
      - what: pruning off
        change: {pruned: {min_share: 0}}
    checks:
      - what: six clusters, median quantization error, pruned over unpruned
        of: {spec: pruning/blobs.yaml, trainer: pruned, column: train_quantization_error}
        over: {trainer: unpruned}
        at_most: 1.01
        tolerance: 1.2
      - what: six clusters, the worst pruned run over the median unpruned one
        of: {spec: pruning/blobs.yaml, trainer: pruned, column: train_quantization_error, summary: max}
        over: {trainer: unpruned, summary: median}
        at_most: 1.01
      - what: six clusters, units that pruning ends with
        of: {spec: pruning/blobs.yaml, trainer: pruned, column: train_units}
        at_least: 6
        at_most: 6
        tolerance: 1.1
    finding: >-
      Both sides learn by the same rule and rates, and pruning is stopped at the plain map's size. Always is
      read as each of ten seeds, against the median plain map. Here the two are equal, so pruning gains nothing.

  - id: psom-no-worse-public
    source: *psom
    statement: *no-worse
    data: synthetic
    controls:
      - what: learning off
        change: {pruned: {rate: 0}}
      - what: pruning off
        change: {pruned: {min_share: 0}}
    checks:
      - what: Hepta, median quantization error, pruned over unpruned
        of: {spec: pruning/hepta.yaml, trainer: pruned, column: train_quantization_error}
        over: {trainer: unpruned}
        at_most: 1.01
        tolerance: 1.2
      - what: Hepta, the worst pruned run over the median unpruned one
        of: {spec: pruning/hepta.yaml, trainer: pruned, column: train_quantization_error, summary: max}
        over: {trainer: unpruned, summary: median}
        at_most: 1.01
      - what: Hepta, units that pruning ends with
        of: {spec: pruning/hepta.yaml, trainer: pruned, column: train_units}
        at_least: 7
        at_most: 7
        tolerance: 1.1
      - what: R15, median quantization error, pruned over unpruned
        of: {spec: pruning/r15.yaml, trainer: pruned, column: train_quantization_error}
        over: {trainer: unpruned}
        at_most: 1.01
        tolerance: 1.2
      - what: R15, the worst pruned run over the median unpruned one
        of: {spec: pruning/r15.yaml, trainer: pruned, column: train_quantization_error, summary: max}
        over: {trainer: unpruned, summary: median}
        at_most: 1.01
      - what: R15, units that pruning ends with
        of: {spec: pruning/r15.yaml, trainer: pruned, column: train_units}
        at_least: 15
        at_most: 15
        tolerance: 1.1
    finding: >-
      Hepta and R15 are published synthetic sets, which the paper did not use. Pruning is stopped at the true
      number of clusters. Left to itself on R15, it usually removes too many units.

  - id: goodman-209-users
    kind: other
    source: Goodman, Henry and Prabhu 1980
    statement: With 256 frequencies, 19 chips and no noise, 209 users share the channel at a bit error of 0.001.
    data: reconstructed
    controls:
      - what: 17 chips in place of 19
        change: {majority-logic: {data.generator.l: 17, data.generator.messages: 5000}}
    checks:
      - what: bit error of the closed form at 209 users
        of:
          spec: fh-cdma-goodman.yaml
          trainer: majority-logic
          column: test_goodman_bit_error
          where: {data.generator.users: 209}
        at_most: 0.001
        tolerance: 1.001
      - what: the same at 210
        of:
          spec: fh-cdma-goodman.yaml
          trainer: majority-logic
          column: test_goodman_bit_error
          where: {data.generator.users: 210}
        at_least: 0.001
        tolerance: 1.001
      - what: simulated bit error of majority logic at 209 users, over the closed form
        of:
          spec: fh-cdma-goodman.yaml
          trainer: majority-logic
          column: test_bit_error
          where: {data.generator.users: 209}
        over: {column: test_goodman_bit_error}
        at_least: 0.85  # three standard errors of 200,000 messages
        at_most: 1.15
        tolerance: 1.2
    finding: The 209 is from the paper's abstract. Its formula, Q and L are recalled, and were not checked against its text.
