"""The default trainer's tuning constants. They were set on some twenty varied tables, real and simulated."""

from typing import NamedTuple

# The prior: the size of each kind of departure that costs 1/2 at a penalty of 1. See `shrinkage.py`.


class Scales(NamedTuple):
    shared: float
    """The length of the slopes that all rules share."""
    bias: float
    own: float
    """The length of a rule's own slopes."""
    level: float
    bend: float
    """Of a whole curve. A part of it may bend by the root of its share, as in a random walk."""


FOR_CLASSES = Scales(shared=2.5, bias=3.0, own=4.4, level=6.5, bend=0.8)
"""In log-odds, of which clear classes need several."""
FOR_VALUES = Scales(shared=0.75, bias=0.9, own=1.3, level=2.0, bend=1.3)
"""In standard deviations of the target. Larger units would also make Adam's steps too coarse."""
LOG_RELEVANCE, WIDTH, REACH, WEIGHT = 0.38, 0.6, 0.4, 1.25
"""In logarithms: a relevance or a precision may change by about half, and a rule's weight threefold."""
SHIFT = 0.65
"""In widths of the set, so that a rule stays near the rows that it started with."""
GRID_FREEDOM = 3.0
"""A grid's rule is seldom strong, so it needs larger consequents to be heard."""
COST_OF_RELEVANCE = 2.0
"""The nats that an input must earn to be used in full, about twice what Akaike's criterion asks."""
KNOTS_FOR_ROOT_OF_ROWS, MOST_KNOTS = 0.6, 65
"""More rows afford both more pieces in a curve and more rows in each piece."""

# Descent

STEPS, MOST_STEPS = 120, 1500
"""Of a candidate, on up to 1,000 rows and at most. That ranks settings; the final network trains on."""
RATE = 0.2
"""In the prior's units, so that a few steps cross one."""
FORGETTING = (0.1, 0.05)
"""Adam's 1 - beta. The usual 0.001 would remember a short run's first, large gradients to its end."""
BATCHES_A_PASS, BATCH = 28, (64, 384)
"""Smaller batches cost more in overhead than they save, and larger ones add no accuracy."""
REPLICAS, ROWS_FOR_REPLICAS = 2, 20_000
"""Replicas add a tenth to the work, which pays only in a fit of seconds."""
STEPS_APART = 40
"""Replicas that stay apart longer drift, and meeting more often costs time."""
CRISPNESS = 0.75
"""Rules that overlap widely at the start learn best from few rows."""
CLUSTERED_ROWS, SAMPLE_ROWS = 400, 2000
"""Enough to place rules that training moves anyway, and to take quantiles or compare two networks."""

# The search

FOLDS = (4, 10)
"""Four divide evenly among cores. Large tables hold out a tenth."""
HELD_ROWS = 1000
"""Folds are added until this many rows are held out, which tells apart losses a few percent apart."""
MANY_ROWS = 6000
"""From here on, chance in the rows matters less than time does."""
USUAL_PENALTY, PENALTY_FACTOR, MOST_MOVES = 1.0, 4.0, 4
"""The held-out loss is flat near the best penalty, so coarse steps find it."""
GAIN, LEAD = 0.015, 0.75
"""A change must save this share of the held-out loss, and lead by this many standard errors."""
GAIN_OF_GROWTH = 0.03
"""On many rows the count of rules is not reduced afterwards, so more rules must save more."""
GAIN_OF_PROJECTION = 0.15
"""A projected network cannot learn from teachers, who would save nearly this much."""
GAIN_OF_A_CURVE = 0.002
"""A curve that saves less is not worth reading."""
LITTLE_NOISE = 0.02
"""The unexplained share of a variance, above which the errors are noise and projection gains nothing."""
FEW_CONSEQUENTS = 32
"""Below this many rules times outputs, a candidate costs so little that the count of rules quadruples."""
ENOUGH_RULES = 8
"""Some patterns, such as a product of inputs, show nothing to fewer rules, so growth goes this far."""

# Distillation

TEACHERS, WORST_TEACHER = 3, 1.3
"""The best candidates teach, if their loss is within this factor of the least. Worse ones mislead."""
COPIES_OF_A_ROW, MOST_COPIES, UNSEEN_COPIES = 30, 3000, 1000
"""Enough copies to fill the space between the rows. The unseen ones compare students."""
JITTER = 0.55
"""A copy moves by at most this share of the difference between two rows, which keeps it among the rows."""
FINAL_STEPS, FINAL_RATE = 240, 0.05
"""For a network that is trained already."""
FRESH_STEPS, FRESH_RATE, GRID_STEPS = 480, 0.1, 240
"""For a student that starts anew. A grid's many rules need fewer steps, and each costs more."""
STEPS_FOR_VALUES = 1.5
"""Measured targets get this many times those steps, as a class needs only the right side of a border."""
FINAL_CRISPNESS = 4.0
"""With the teachers to lean on, rules can start distinct enough to read."""
TOLERANCE = 0.04
"""The share of the loss that plainer rules may add: 2% of an RMSE."""
