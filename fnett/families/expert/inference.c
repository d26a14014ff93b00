/* The functions of fnett.fuzzy.inference, one in each paragraph. Each calls only those before it. */

static double clipped(double x, double low, double high) { return x < low ? low : x > high ? high : x; }

static double intensified(double m) { return m < 0.5 ? 2 * m * m : 1 - 2 * (1 - m) * (1 - m); }

static double linsmf(double x, double a, double b) { return b <= a ? x >= b : clipped((x - a) / (b - a), 0, 1); }

static double linzmf(double x, double a, double b) { return linsmf(-x, -b, -a); }

static double trapmf(double x, double a, double b, double c, double d)
{
    return fmin(linsmf(x, a, b), linzmf(x, c, d));
}

static double trimf(double x, double a, double b, double c) { return trapmf(x, a, b, b, c); }

static double smf(double x, double a, double b) { return intensified(linsmf(x, a, b)); }

static double zmf(double x, double a, double b) { return intensified(linzmf(x, a, b)); }

static double pimf(double x, double a, double b, double c, double d) { return smf(x, a, b) * zmf(x, c, d); }

static double gaussmf(double x, double width, double centre)
{
    const double z = (x - centre) / width;
    return exp(-0.5 * z * z);
}

static double gauss2mf(double x, double left_width, double left, double right_width, double right)
{
    return gaussmf(fmin(x, left), left_width, left) * gaussmf(fmax(x, right), right_width, right);
}

static double gbellmf(double x, double a, double b, double c)
{
    const double z = (x - c) / a;
    return 1 / (1 + pow(z * z, b));
}

static double sigmf(double x, double slope, double centre) { return 1 / (1 + exp(slope * (centre - x))); }

static double dsigmf(double x, double a, double b, double c, double d)
{
    return fabs(sigmf(x, a, b) - sigmf(x, c, d));
}

static double psigmf(double x, double a, double b, double c, double d) { return sigmf(x, a, b) * sigmf(x, c, d); }

static double cutsmf(double x, const double *ends, int cuts)
{
    double rising = 0, falling = 0;
    for (int cut = 0; cut < cuts - 1; cut++) {
        rising += linsmf(x, ends[cut], ends[cut + 1]);
        falling += linzmf(x, ends[cuts + cut], ends[cuts + cut + 1]);
    }
    return fmin(rising, falling) / (cuts - 1);
}

static double t_min(double a, double b) { return a < b ? a : b; }

static double t_prod(double a, double b) { return a * b; }

static double t_bounded_difference(double a, double b) { return fmax(a + b - 1, 0); }

static double t_einstein_product(double a, double b) { return a * b / (1 + (1 - a) * (1 - b)); }

static double t_hamacher_product(double a, double b) { return a + b > 0 ? a * b / (a + b - a * b) : 0; }

static double t_drastic_product(double a, double b) { return fmax(a, b) == 1 ? fmin(a, b) : 0; }

static double s_max(double a, double b) { return a > b ? a : b; }

static double s_sum(double a, double b) { return a + b; }

static double s_probor(double a, double b) { return a + b - a * b; }

static double s_bounded_sum(double a, double b) { return fmin(a + b, 1); }

static double s_einstein_sum(double a, double b) { return (a + b) / (1 + a * b); }

static double s_hamacher_sum(double a, double b) { return 1 - t_hamacher_product(1 - a, 1 - b); }

static double s_drastic_sum(double a, double b) { return fmin(a, b) == 0 ? fmax(a, b) : 1; }

static double total_strength(const double *s, const int *rules, int count)
{
    double total = 0;
    for (int r = 0; r < count; r++) total += s[rules[r]];
    return total;
}

static double wtsum(const double *s, const double *x, const int *rules, const double lines[][INPUTS + 1], int count)
{
    double sum = 0;
    for (int r = 0; r < count; r++) {
        double line = lines[r][INPUTS];
        for (int i = 0; i < INPUTS; i++) line += lines[r][i] * x[i];
        sum += s[rules[r]] * line;
    }
    return total_strength(s, rules, count) > 0 ? sum : NAN;
}

static double wtaver(const double *s, const double *x, const int *rules, const double lines[][INPUTS + 1], int count)
{
    return wtsum(s, x, rules, lines, count) / total_strength(s, rules, count);
}

static double area(const double *degrees, const double *widths, int count)
{
    double sum = 0;
    for (int n = 0; n < count; n++) sum += degrees[n] * widths[n];
    return sum > 0 ? sum : NAN;
}

static double centroid(const double *degrees, const double *nodes, const double *widths, int count)
{
    double moment = 0;
    for (int n = 0; n < count; n++) moment += degrees[n] * nodes[n] * widths[n];
    return moment / area(degrees, widths, count);
}

static double bisector(const double *degrees, const double *nodes, const double *widths, int count)
{
    const double whole = area(degrees, widths, count);
    double found = nodes[0] - widths[0] / 2, before = 0;
    if (isnan(whole)) return NAN;
    for (int n = 0; n < count; n++) {
        const double part = degrees[n] * widths[n] / whole;
        for (int side = -1; side <= 1; side += 2)
            found += clipped((0.5 + side * tie - before) / fmax(part, 1e-300), 0, 1) * widths[n] / 2;
        before += part;
    }
    return found;
}

/* The least, the middle or the greatest of the points of highest degree, for a side of -1, 0 or 1. */
static double maximum(const double *degrees, const double *nodes, const double *widths, int count, int side)
{
    double top = 0, width = 0, moment = 0, last = NAN;
    for (int n = 0; n < count; n++) top = fmax(top, degrees[n]);
    for (int n = 0; n < count; n++) {
        if (top <= 0 || degrees[n] < (1 - tie) * top) continue;
        if (side < 0) return nodes[n];
        width += widths[n];
        moment += nodes[n] * widths[n];
        last = nodes[n];
    }
    return side || top <= 0 ? last : moment / width;
}

static double som(const double *d, const double *nodes, const double *w, int n) { return maximum(d, nodes, w, n, -1); }

static double mom(const double *d, const double *nodes, const double *w, int n) { return maximum(d, nodes, w, n, 0); }

static double lom(const double *d, const double *nodes, const double *w, int n) { return maximum(d, nodes, w, n, 1); }
