"""The tuning constants of `rules`. Costs and gains are in nats of log-likelihood."""

from typing import NamedTuple

MOST_CONDITIONS = 3  # a person can hold no more in mind
USUAL_RULES, RULES_PER_CLASS = 20, 3  # the default limit: one screen, unless the classes need more


class Prior(NamedTuple):
    points: float
    """The scale of a rule's points, in a target's standard deviations. A class's points are twice that."""
    width: float
    """The standard deviation of a log width around the input's spread: the rows must earn a sharp step."""
    condition_cost: float


# Held-out rows choose. The first suits a few strong effects, and the second many weak ones in much noise.
PRIORS = (Prior(1.0, 1.0, 2.0), Prior(0.35, 0.5, 4.0))
POINTS_TAIL = 12.0  # degrees of freedom plus one: a rule that the rows are sure of is hardly shrunk
OVERSHOOT_PRIOR = 0.25  # in spreads: an age of "at least 5 ± 40" may fit, but nobody can read it
LEAST_NOISE = 1e-6  # as a share of a target's variance. It bounds the likelihood, and so the printed digits

THRESHOLDS = 9  # quantiles tried for each input. Refitting moves a threshold from there
SHORTLIST = 24  # candidates whose gain is worked out exactly; the winner is nearly always among the first few
REFIT_STEPS = 20  # each rule that is added refits all the others again, so one refit need not converge
EXCHANGES = 2  # how often an old rule may give way to a new one at each count. More seldom happen

FOLDS = 4
ENOUGH_HELD_ROWS = 1500  # with these, further folds hardly change the count
PATIENCE = 8  # counts without a better held-out loss, after which the search ends
# Counts of rules are compared by how well they order the classes, not by how bold their points happen to be.
CONFIDENCES = (0.4, 0.55, 0.7, 0.85, 1.0, 1.4, 2.0)
LEAD = 0.5  # standard errors by which more rules must win. A whole one cost a point of accuracy
NEGLIGIBLE = 0.01  # and they must lower the loss by this share, however many rows make them sure of less
NEGLIGIBLE_FOR_CLASSES = 0.005  # of the loss without rules: past that, rules only make right answers bolder
MOST_SEARCH_ROWS = 10_000  # twenty rules are settled by these. Their numbers are then refitted on all rows
MOST_SEARCH_CELLS = 30_000_000  # rows times candidate conditions: 120 MB
ROUNDING_COST = 0.15  # what rounding one number may lose: it moves by about half its standard error
PRUNING_COSTS = (0.1, 0.25, 0.5)  # points worth less go, in rounds, so that those that stay can take over
SHARP = 0.05  # of an input's spread: a narrower ramp is written as a step, if the rows allow
