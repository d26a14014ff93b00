set:
  fh-cdma-goodman.yaml:
    sweep.data.generator.users: "[209, 210]"
    data.generator.messages: "200000"

claims:
  - id: psom-units
    source: &psom de Deus, de Castro and Portugheis 1999
    statement: On the 7 patterns of Q = 7 and L = 3, pruning finds the 7 units by itself.
    data: published
    checks:
      - what: share of 100 seeds that end with 7 units, from 7
        of: {spec: fh-cdma-pruning.yaml, trainer: from-7, column: units, equals: 7, summary: mean}
        at_least: 0.99
        tolerance: 1.02
      - what: the same from 14
        of: {spec: fh-cdma-pruning.yaml, trainer: from-14, column: units, equals: 7, summary: mean}
        at_least: 0.99
        tolerance: 1.02
      - what: the same from 14 with no penalty
        of: {spec: fh-cdma-pruning.yaml, trainer: no-penalty, column: units, equals: 7, summary: mean}
    finding: The paper gives no formula for its penalty. The one used here is reconstructed, and the claim rests on it.

  - id: psom-figure-6
    source: *psom
    statement: A unit's weights are 0.198 on the row of one message and -0.033 on the others (figure 6).
    data: published
    checks:
      - what: largest gap from the figure over 100 seeds, once the figure is divided by 0.231
        of: {spec: fh-cdma-pruning.yaml, trainer: from-14, column: weight_gap, summary: max}
        at_most: 0.002  # the figure's rounding
        slack: 1e-6
    finding: >-
      The figure is 0.231 times the centred patterns. The paper does not explain that factor, so the weights are
      compared up to it and to the order of the units.

  - id: psom-worked-example
    source: *psom
    statement: Message 3 at address (4, 5, 6) is still decoded as 3 when another user sends (3, 0, 2).
    data: published
    checks:
      - what: share of 100 seeds whose network decodes 3
        of:
          spec: fh-cdma-pruning.yaml
          trainer: from-14
          predict: ../data/fh_cdma_example.csv
          column: message
          equals: 3
          summary: mean
        at_least: 1
        tolerance: 1

  - id: psom-binarised
    source: *psom
    statement: Setting positive weights to 1 and negative ones to 0 leaves the error rate as it is, that of majority logic.
    data: published
    checks:
      - what: word error with binarised weights over that with learned ones
        of: &binarised {spec: fh-cdma.yaml, trainer: psom-binarised, column: test_word_error}
        over: {trainer: psom}
        at_least: 0.999
        at_most: 1.001
        tolerance: 1.001
      - what: the same over that of majority logic
        of: *binarised
        over: {trainer: majority-logic}
        at_least: 1
        at_most: 1
        tolerance: 1
      - what: the same over the exact word error of 3 users
        of: *binarised
        over: {column: test_closed_form_word_error}
        at_least: 0.96  # three standard errors of 100,000 messages
        at_most: 1.04
        tolerance: 1.05
    finding: The patterns are the paper's. The messages are simulated, as the paper prints no error rate.

  - id: psom-no-worse
    source: *psom
    statement: &no-worse A pruned map is no worse than a plain map of its final size.
    data: synthetic
    checks:
      - what: quantization error over that of a chain of 6, on six clusters
        of: {spec: blobs.yaml, trainer: psom-paper, column: train_quantization_error}
        over: {trainer: som-chain}
        at_most: 1.01
        tolerance: 1.1

  - id: psom-no-worse-public
    source: *psom
    statement: *no-worse
    data: synthetic
    checks:
      - what: quantization error over that of a chain of 7, on Hepta
        of: {spec: benchmarks/hepta.yaml, trainer: psom-paper, column: train_quantization_error}
        over: {trainer: som}
        at_most: 1.01
        tolerance: 1.1
      - what: the same over a chain of 15, on R15
        of: {spec: benchmarks/r15.yaml, trainer: psom-paper, column: train_quantization_error}
        over: {trainer: som}
        at_most: 1.01
    finding: Hepta and R15 are published synthetic sets, which the paper did not use.

  - id: goodman-209-users
    source: Goodman, Henry and Prabhu 1980
    statement: With 256 frequencies, 19 chips and no noise, 209 users share the channel at a bit error of 0.001.
    data: reconstructed
    checks:
      - what: bit error of the closed form at 209 users
        of:
          spec: fh-cdma-goodman.yaml
          trainer: psom
          column: test_goodman_bit_error
          where: {data.generator.users: 209}
        at_most: 0.001
        tolerance: 1.001
      - what: the same at 210
        of:
          spec: fh-cdma-goodman.yaml
          trainer: psom
          column: test_goodman_bit_error
          where: {data.generator.users: 210}
        at_least: 0.001
        tolerance: 1.001
      - what: simulated bit error of the pruned network at 209 users, over the closed form
        of: {spec: fh-cdma-goodman.yaml, trainer: psom, column: test_bit_error, where: {data.generator.users: 209}}
        over: {column: test_goodman_bit_error}
        at_least: 0.85  # three standard errors of 200,000 messages
        at_most: 1.15
        tolerance: 1.2
    finding: The 209 is from the paper's abstract. Its formula, Q and L are recalled, and were not checked against its text.
