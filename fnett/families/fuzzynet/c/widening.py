"""The C text of `TableRules` and of `widening`, which takes the same steps as they do."""

NO_RULES = """
static void respond(const double *x, double *y)
{
    network(x, y);
}
"""

RULES = """
/* Near each rule of a table of words, its residual is added. */
static void respond(const double *x, double *y)
{
    network(x, y);
    for (int rule = 0; rule < RULES; rule++) {
        double nearness = 1;
        for (int i = 0; i < INPUTS; i++) {
            double value = 0, width = 0;
            for (int end = 0; end < ENDS; end++) {
                const double apart = x[i * ENDS + end] - conditions[rule][i * ENDS + end];
                value += apart / ENDS;
                width += (end < CUTS ? -apart : apart) / CUTS;
            }
            nearness *= fmax(1 - (fabs(value) + width_weight * fabs(width)) / reach[i][rule], 0);
        }
        for (int end = 0; end < TARGETS * ENDS; end++) y[end] += nearness * residuals[rule][end];
    }
    sort_ends(y);
}

/* The answer holds the conclusion of each rule whose conditions lie inside the inputs. */
static void join_rules(const double *x, double *y)
{
    for (int rule = 0; rule < RULES; rule++) {
        int holds = 1;
        for (int end = 0; end < INPUTS * ENDS; end++)
            holds &= (end % ENDS < CUTS ? -1 : 1) * (conditions[rule][end] - x[end]) <= rounding;
        for (int end = 0; end < TARGETS * ENDS && holds; end++)
            y[end] = (end % ENDS < CUTS ? fmin : fmax)(y[end], conclusions[rule][end]);
    }
}
"""

WIDENING = """
/* The search for one end of the answer, over the shifts of inputs that are as narrow as in training. */
typedef struct {
    const double *given, *narrow;
    int end;
    double best, here[INPUTS], low[INPUTS], high[INPUTS];
} Slide;

static void try_shifts(Slide *slide, const double *shifts)
{
    double x[INPUTS * ENDS], y[TARGETS * ENDS];
    for (int end = 0; end < INPUTS * ENDS; end++) {
        const double *walls = slide->given + end / ENDS * ENDS;
        x[end] = slide->narrow[end] + shifts[end / ENDS];
        if (worded[end / ENDS]) x[end] = fmin(fmax(x[end], walls[0]), walls[ENDS - 1]);
    }
    respond(x, y);
    const double cost = slide->end % ENDS < CUTS ? y[slide->end] : -y[slide->end];
    for (int i = 0; i < INPUTS && cost < slide->best; i++) slide->here[i] = shifts[i];
    slide->best = fmin(slide->best, cost);
}

static void try_along(Slide *slide, int axis, double first, double step, int count)
{
    double shifts[INPUTS];
    for (int i = 0; i < INPUTS; i++) shifts[i] = slide->here[i];
    for (int place = 0; place < count; place++) {
        shifts[axis] = fmin(fmax(first + place * step, slide->low[axis]), slide->high[axis]);
        try_shifts(slide, shifts);
    }
}

static void search(Slide *slide)
{
    int wide[INPUTS], count = 0;
    for (int i = 0; i < INPUTS; i++)
        if (slide->high[i] - slide->low[i] > rounding) wide[count++] = i;
    for (int corner = 0; count > 1 && corner < 1 << (count < CORNERED ? count : CORNERED); corner++) {
        double shifts[INPUTS] = {0};
        for (int k = 0; k < count; k++)
            shifts[wide[k]] = (corner >> k % CORNERED & 1 ? slide->high : slide->low)[wide[k]];
        try_shifts(slide, shifts);
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        const double before = slide->best;
        for (int k = 0; k < count; k++) {
            double step = (slide->high[wide[k]] - slide->low[wide[k]]) / (PLACES - 1);
            try_along(slide, wide[k], slide->low[wide[k]], step, PLACES);
            for (int halving = 0; halving < HALVINGS; halving++, step /= 2)
                try_along(slide, wide[k], slide->here[wide[k]] - step / 2, step, 2);
        }
        if (count < 2 || slide->best >= before - rounding) break;
    }
}

/* Where an input is wider than any in training, the answer follows the extension principle. */
static int widen(const double *x, double *y)
{
    double narrow[INPUTS * ENDS];
    int too_wide = 0;
    for (int i = 0; i < INPUTS; i++) {
        const double *ends = x + i * ENDS;
        double low = (ends[CUTS - 1] + ends[CUTS]) / 2, high = low;
        for (int cut = CUTS - 1; cut >= 0; cut--) {
            const double left = fmax(low - ends[cut], 0), right = fmax(ends[ENDS - 1 - cut] - high, 0);
            const double allowed = fmax(widest[i][cut] - (high - low), 0);
            const double share = left + right > allowed ? allowed / (left + right) : 1;
            narrow[i * ENDS + cut] = low -= share * left;
            narrow[i * ENDS + ENDS - 1 - cut] = high += share * right;
            too_wide |= ends[ENDS - 1 - cut] - ends[cut] > widest[i][cut] + rounding;
        }
    }
    if (!too_wide) return 0;
    respond(narrow, y);
    for (int at = 0; at < TARGETS * ENDS; at++) {
        const int end = at % ENDS, cut = end < CUTS ? end : ENDS - 1 - end, sign = end < CUTS ? 1 : -1;
        Slide slide = {x, narrow, at, sign * y[at], {0}, {0}, {0}};
        for (int i = 0; i < INPUTS; i++) {
            const double *wide = x + i * ENDS, *own = narrow + i * ENDS;
            const int low = worded[i] ? CUTS - 1 : cut, high = ENDS - 1 - low;
            slide.low[i] = fmin(wide[cut] - own[cut], wide[low] - own[low]);
            slide.high[i] = fmax(wide[ENDS - 1 - cut] - own[ENDS - 1 - cut], wide[high] - own[high]);
        }
        search(&slide);
        y[at] = sign * slide.best;
    }
    nest_cuts(y);
    return 1;
}
"""
