/* The extension principle: a cut of the answer runs from the least to the greatest output over the inputs' cuts. */
struct search {
    double low[INPUTS], high[INPUTS];
    int counts[INPUTS], output, sign;
};

static double cost(const struct search *box, const double *x)
{
    const double value = box->sign * infer(x, box->output);
    return isfinite(value) ? value : HUGE_VAL;
}

static double grid_cost(const struct search *box, int point, double *x)
{
    for (int i = 0; i < INPUTS; point /= box->counts[i++]) {
        const int count = box->counts[i];
        const double share = count > 1 ? (double)(point % count) / (count - 1) : 0.5;
        x[i] = (1 - share) * box->low[i] + share * box->high[i];
    }
    return cost(box, x);
}

/* Move x along input i. It fails where the box's wall leaves no room. */
static int moved(const struct search *box, double *x, int i, double stride)
{
    const double before = x[i];
    x[i] = fmin(fmax(before + stride, box->low[i]), box->high[i]);
    return x[i] != before;
}

/* The least cost of the moves from `here` along an axis or a diagonal. At one that is `enough`, it stops in x. */
static double best_move(const struct search *box, const double *here, const double *strides, int diagonals,
    double enough, double *x)
{
    double best = HUGE_VAL;
    for (int pair = 0; pair <= diagonals; pair++)
        for (int i = 0; i < INPUTS; i++)
            for (int j = i + pair; j < (pair ? INPUTS : i + 1); j++)
                for (int way = 0; way < (pair ? 4 : 2); way++) {
                    for (int k = 0; k < INPUTS; k++) x[k] = here[k];
                    if (!moved(box, x, i, way >> pair ? strides[i] : -strides[i])) continue;
                    if (pair && !moved(box, x, j, way & 1 ? strides[j] : -strides[j])) continue;
                    best = fmin(best, cost(box, x));
                    if (best <= enough) return best;
                }
    return best;
}

/* The best point of a grid, improved by a pattern search. `covered` tells whether all of the grid has answers. */
static double least(struct search *box, int *covered)
{
    double here[INPUTS], there[INPUTS], strides[INPUTS], lowest = HUGE_VAL, slack = 0, best;
    int axes = 0, points = 1, point = 0, shrinks = SHRINKS;
    for (int i = 0; i < INPUTS; i++) axes += box->low[i] < box->high[i];
    for (int i = 0; i < INPUTS; i++) {
        const double width = box->high[i] - box->low[i];
        box->counts[i] = width > 0 ? (int)fmin(ceil(width * densities[i]) + 1, most_points[axes]) : 1;
        strides[i] = width / (2 * fmax(box->counts[i] - 1, 1));
        points *= box->counts[i];
    }
    *covered = 1;
    for (int tried = 0; tried < points; tried++) {
        const double value = grid_cost(box, tried, here);
        if (value < HUGE_VAL) slack = fmax(slack, tie * fabs(value));
        else *covered = 0;
        lowest = fmin(lowest, value);
    }
    if (lowest == HUGE_VAL) return NAN;
    if (!axes) return lowest;
    do best = grid_cost(box, point++, here);
    while (best > lowest + slack);
    for (int move = 0; move < MOST_MOVES && shrinks >= 0; move++) {
        const int diagonals = axes <= DIAGONAL_AXES;
        double value = best_move(box, here, strides, diagonals, -HUGE_VAL, there);
        if (value < best) value = best_move(box, here, strides, diagonals, value + slack, there);
        if (value < best - slack) {
            best = value;
            for (int i = 0; i < INPUTS; i++) here[i] = there[i];
        } else {
            shrinks--;
            for (int i = 0; i < INPUTS; i++) strides[i] /= SHRINK;
        }
    }
    return best;
}

static void core(const double *x, double *y)
{
    struct search box = {{0}, {0}, {0}, 0, 0};
    for (box.output = 0; box.output < OUTPUTS; box.output++) {
        double *ends = y + 2 * CUTS * box.output, found[2] = {NAN, NAN};
        int answered = 1;
        for (int cut = CUTS - 1; cut >= 0; cut--) {
            int is_new = cut == CUTS - 1, covered;
            for (int i = 0; i < INPUTS; i++) {
                const double *own = x + 2 * CUTS * i;
                if (densities[i] == 0) continue;
                is_new |= box.low[i] != own[cut] || box.high[i] != own[2 * CUTS - 1 - cut];
                box.low[i] = own[cut];
                box.high[i] = own[2 * CUTS - 1 - cut];
            }
            for (int end = 0; end < 2 && is_new && answered; end++) {
                box.sign = 1 - 2 * end;
                found[end] = fmin(found[end], least(&box, &covered));
                if (cut == CUTS - 1) answered = covered;
            }
            ends[cut] = answered ? found[0] : NAN;
            ends[2 * CUTS - 1 - cut] = answered ? -found[1] : NAN;
        }
    }
}
