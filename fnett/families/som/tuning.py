"""The constants by which clusters are found. Evidence is a log-likelihood ratio, in nats.

They were set on simulated shapes and single populations, with the public sets of docs/som.md in view.
"""

# The sample
MIN_SHARE = 0.005  # of the rows, for a cluster: the paper's threshold where nothing is known of the classes
SAMPLE_ROWS = 5000  # a cluster of the default `min_share` then has 25 rows
ROWS_PER_UNIT = 20  # the sample grows if `units` or `min_share` would leave fewer
AXES = 32  # a mixture's work grows with the square of its columns, so wider tables keep their widest axes
BLUR = 0.5  # in rounding steps: the least at which two equal neighbouring values make one peak
LIKE_UNITS = (1 / 300, 1 / 2)  # least deviation over largest, between which `common` scaling is worth a try
FEW_PATTERNS = 30  # up to this many distinct rows that form no groups keep a unit each

# Mixtures
KEPT_SHARE = 0.8  # of the components, from one mixture to the next
CLOSE_SHARE = 0.97  # the same next to the likeliest mixture: every size up to 50
MOST_FILLED_IN = 70  # components. More are mostly parts of bent groups, whose exact count does not matter
EM_STEPS = 6  # each mixture starts from the last, so few are needed
EM_GAIN = 0.5  # for each component: a step that gains less is the last
PRIOR_ROWS = 2  # a component's covariance is drawn towards the shared one as if by this many rows
THINNEST = 0.005  # share of a column's variance within components that no other column may explain away

# Valleys
EVIDENCE = 2.3  # odds of 10 to 1 part two like Gaussians, and under 1 uniform draw in 30
SHAPE_PRICE = 3.0  # what two Gaussians gain over one peak merely by having more parameters
SHAPE_RANGE = (-3.0, 5.0)  # what the shape may add. Tails are often not Gaussian, so the depth must decide
FITTING_PRICE = 3.0  # for each parameter per row, since a fitted direction finds gaps in few rows by itself
GAP_AXES = 3  # with more, rows in a tail are far from all others, and every gap looks empty
FEWEST_BY_GAP = 25  # rows of a group that an empty gap alone sets apart. A long tail has gaps before fewer
GAP_ROWS = 80  # on each side, among which the shortest step across is sought
FEWEST_ROWS = 4  # a component with fewer shows no spread, and is a handful of outliers
BACKGROUND = 1.0  # a component whose log density is this far below two groups' joins neither to the other
BEND = 0.5  # the spread of two covariances' log ratios at which they count as the two sides of a bend

# Strands
STRAND_ROWS = 1500  # with more rows, components are small enough to follow a strand
CLOSE, FACING = 4, 15  # neighbours that link a row to its strand, and among which it may face another strand

# Units
MISMATCH = 0.01  # share of rows that one unit for each cluster may misplace, and still be all that is kept
UNIT_PRICE = 0.003  # 40 more units are worth it if they put right the last 1.5% of the rows
UNIT_DOUBLINGS = 6  # 64 units follow a spiral of two turns
