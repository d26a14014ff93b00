"""The C text of a network's three ways to propagate, each of which defines `network`, and of `core`."""

SORT = """
static void sort_ends(double *y)
{
    for (int at = 1; at < TARGETS * ENDS; at++)
        for (int i = at; i % ENDS && y[i] < y[i - 1]; i--) {
            const double held = y[i];
            y[i] = y[i - 1];
            y[i - 1] = held;
        }
}
"""

NEST = """
/* A reversed core closes at its middle, then each cut widens to hold the one above. */
static void nest_cuts(double *answers)
{
    for (double *y = answers; y < answers + TARGETS * ENDS; y += ENDS) {
        if (y[CUTS - 1] > y[CUTS]) y[CUTS - 1] = y[CUTS] = (y[CUTS - 1] + y[CUTS]) / 2;
        for (int cut = CUTS - 2; cut >= 0; cut--) {
            y[cut] = fmin(y[cut], y[cut + 1]);
            y[ENDS - 1 - cut] = fmax(y[ENDS - 1 - cut], y[ENDS - 2 - cut]);
        }
    }
}
"""

LAYERS = """
/* Interval arithmetic through the layers, in place. A crisp weight or signal is an interval of no width. */
static void layers(int cut, double low[MOST_UNITS], double high[MOST_UNITS])
{
    const double *least = weights[cut % WEIGHT_CUTS][0], *most = weights[cut % WEIGHT_CUTS][WEIGHT_ENDS - 1];
    for (int layer = 0; layer < LAYERS; layer++) {
        double sums[MOST_UNITS][2];
        for (int unit = 0; unit < units[layer + 1]; unit++, least++, most++) {
            sums[unit][0] = sums[unit][1] = 0;
            for (int i = 0; i < units[layer]; i++, least++, most++) {
                const double a = *least * low[i], b = *least * high[i];
                const double c = *most * low[i], d = *most * high[i];
                sums[unit][0] += fmin(fmin(a, b), fmin(c, d));
                sums[unit][1] += fmax(fmax(a, b), fmax(c, d));
            }
            sums[unit][0] += *least;
            sums[unit][1] += *most;
        }
        for (int unit = 0; unit < units[layer + 1]; unit++) {
            low[unit] = layer < SIGMOID_LAYERS ? tanh(sums[unit][0] / 2) / 2 + 0.5 : sums[unit][0];
            high[unit] = layer < SIGMOID_LAYERS ? tanh(sums[unit][1] / 2) / 2 + 0.5 : sums[unit][1];
        }
    }
}
"""

DIRECT = """
static void network(const double *x, double *y)
{
    double signal[MOST_UNITS], sums[MOST_UNITS];
    const double *weight = weights[0][0];
    for (int i = 0; i < INPUTS * ENDS; i++) signal[i] = x[i];
    for (int layer = 0; layer < LAYERS; layer++) {
        for (int unit = 0; unit < units[layer + 1]; unit++) {
            sums[unit] = 0;
            for (int i = 0; i < units[layer]; i++) sums[unit] += *weight++ * signal[i];
            sums[unit] += *weight++;
        }
        for (int unit = 0; unit < units[layer + 1]; unit++)
            signal[unit] = layer < SIGMOID_LAYERS ? tanh(sums[unit] / 2) / 2 + 0.5 : sums[unit];
    }
    for (int end = 0; end < TARGETS * ENDS; end++) {
        y[end] = signal[end];
        for (int i = 0; i < BYPASSED; i++) y[end] += bypass[end * BYPASSED + i] * x[i];
    }
    sort_ends(y);
}
"""

INTERVAL = """
static void network(const double *x, double *y)
{
    for (int cut = 0; cut < CUTS; cut++) {
        double low[MOST_UNITS], high[MOST_UNITS];
        for (int i = 0; i < INPUTS; i++) {
            low[i] = x[i * ENDS + cut];
            high[i] = x[i * ENDS + ENDS - 1 - cut];
        }
        layers(cut, low, high);
        for (int target = 0; target < TARGETS; target++) {
            y[target * ENDS + cut] = low[target];
            y[target * ENDS + ENDS - 1 - cut] = high[target];
        }
    }
    nest_cuts(y);
}
"""

EXACT = """
/* A lower end, or minus an upper one, at the given shares of the way through each input's cut. */
static double cost_at(const double *x, int target, int end, const double *shares)
{
    const int cut = end < CUTS ? end : ENDS - 1 - end;
    double low[MOST_UNITS], high[MOST_UNITS];
    for (int i = 0; i < INPUTS; i++)
        low[i] = high[i] = (1 - shares[i]) * x[i * ENDS + cut] + shares[i] * x[i * ENDS + ENDS - 1 - cut];
    layers(cut, low, high);
    return end < CUTS ? low[target] : -high[target];
}

/* The best point of a grid, and from there ever shorter steps along each input. */
static double least_cost(const double *x, int target, int end, const int *counts, int points)
{
    double best = HUGE_VAL, here[INPUTS] = {0}, shares[INPUTS], step = 0.5;
    for (int point = 0; point < points; point++) {
        for (int i = 0, rest = point; i < INPUTS; rest /= counts[i++])
            shares[i] = counts[i] > 1 ? (double)(rest % counts[i]) / (counts[i] - 1) : 0;
        const double cost = cost_at(x, target, end, shares);
        for (int i = 0; i < INPUTS && cost < best; i++) here[i] = shares[i];
        best = fmin(best, cost);
    }
    for (int round = 0; round < 10000 && step > 1e-8; round++) {
        const double before = best;
        for (int move = 0; move < 2 * INPUTS; move++) {
            const int i = move / 2;
            const double was = here[i];
            if (counts[i] == 1) continue;
            here[i] = fmin(fmax(was + (move % 2 ? step : -step) / (counts[i] - 1), 0), 1);
            const double cost = cost_at(x, target, end, here);
            if (cost < best) best = cost;
            else here[i] = was;
        }
        if (best == before) step /= 2;
    }
    return best;
}

static void network(const double *x, double *y)
{
    int counts[INPUTS], wide = 0, points = 1;
    for (int i = 0; i < INPUTS; i++) wide += x[i * ENDS + ENDS - 1] > x[i * ENDS];
    const double most = fmax(2, floor(pow(GRID_POINTS, 1 / fmax(wide, 1)) + 1e-9));
    for (int i = 0; i < INPUTS; i++) {
        counts[i] = (int)fmin(ceil((x[i * ENDS + ENDS - 1] - x[i * ENDS]) / grid_spacing) + 1, most);
        points *= counts[i];
    }
    for (int at = 0; at < TARGETS * ENDS; at++)
        y[at] = (at % ENDS < CUTS ? 1 : -1) * least_cost(x, at / ENDS, at % ENDS, counts, points);
    nest_cuts(y);
}
"""

CORE = """
static void core(const double *given, double *y)
{{
    double x[INPUTS * ENDS];
    for (int end = 0; end < INPUTS * ENDS; end++) {{
        const double *own = input_scaling[end / ENDS];
        x[end] = ((own[2] == own[3] ? own[2] : given[end]) - own[0]) / own[1];
    }}
    {steps}
    for (int end = 0; end < TARGETS * ENDS; end++)
        y[end] = y[end] * target_scaling[end / ENDS][1] + target_scaling[end / ENDS][0];
}}
"""
