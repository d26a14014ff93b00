"""The C frame of the fuzzy task: numbers come and go as the corners of trapezoids, or as all their cuts."""

import math

from fnett import c99
from fnett.export.frame import Frame, places
from fnett.interfaces.fuzzy_map import FuzzyMap
from fnett.tasks.fuzzy import FuzzyTask

_DECLARATIONS = """
/*
 * Each input is 4 numbers, the corners a <= b <= c <= d of a trapezoid. A triangle has b = c, and a crisp
 * number has all four equal. Each output is 5 numbers: its 4 corners, then its representative value.
 * Where the model has no answer they are NAN. An input that is all NAN is unknown: its whole range.
 * An input in brackets stands for a category, and is 1 where its statement is true and else 0.
 */
void ${name}_predict(const double inputs[${NAME}_INPUTS * 4], double outputs[${NAME}_OUTPUTS * 5]);

/*
 * The same for any shape. Each number is the ends of its evenly spaced alpha-cuts, from left to right: the
 * lower ends from the support to the core, then the upper ends from the core to the support.
 */
void ${name}_predict_cuts(const double inputs[${NAME}_INPUTS * ${NAME}_ENDS],
    double outputs[${NAME}_OUTPUTS * ${NAME}_ENDS]);
"""

_DEFINITIONS = """\
void ${name}_predict_cuts(const double inputs[${NAME}_INPUTS * ${NAME}_ENDS],
    double outputs[${NAME}_OUTPUTS * ${NAME}_ENDS])
{
    double given[${NAME}_INPUTS * ${NAME}_ENDS];
    for (int end = 0; end < ${NAME}_INPUTS * ${NAME}_ENDS; end++) {
        const double *whole = frame_unknown[end / ${NAME}_ENDS];
        given[end] = isnan(inputs[end]) ? whole[end % ${NAME}_ENDS >= ${NAME}_ENDS / 2] : inputs[end];
    }
    core(given, outputs);
    for (int end = 0; end < ${NAME}_OUTPUTS * ${NAME}_ENDS; end++) {
        const double *limits = frame_limits[end / ${NAME}_ENDS];
        if (outputs[end] < limits[0]) outputs[end] = limits[0];
        if (outputs[end] > limits[1]) outputs[end] = limits[1];
    }
}

void ${name}_predict(const double inputs[${NAME}_INPUTS * 4], double outputs[${NAME}_OUTPUTS * 5])
{
    const int last = ${NAME}_ENDS - 1, top = ${NAME}_ENDS / 2 - 1;
    double given[${NAME}_INPUTS * ${NAME}_ENDS], found[${NAME}_OUTPUTS * ${NAME}_ENDS];
    for (int input = 0; input < ${NAME}_INPUTS; input++) {
        const double *corners = inputs + 4 * input;
        double *ends = given + ${NAME}_ENDS * input;
        for (int cut = 0; cut < top; cut++) {
            ends[cut] = corners[0] + (corners[1] - corners[0]) * ((double)cut / top);
            ends[last - cut] = corners[3] + (corners[2] - corners[3]) * ((double)cut / top);
        }
        ends[top] = corners[1];
        ends[top + 1] = corners[2];
    }
    ${name}_predict_cuts(given, found);
    for (int output = 0; output < ${NAME}_OUTPUTS; output++) {
        const double *ends = found + ${NAME}_ENDS * output;
        double *answer = outputs + 5 * output, sum = 0;
        for (int end = 0; end <= last; end++) sum += ends[end];
        answer[0] = ends[0];
        answer[1] = ends[top];
        answer[2] = ends[top + 1];
        answer[3] = ends[last];
        answer[4] = sum / ${NAME}_ENDS;
    }
}
"""


def fuzzy_frame(task: FuzzyTask, model: FuzzyMap) -> Frame:
    names = task.names
    unknown = [
        (0.0, 1.0) if feature.is_indicator else task.encoder.ranges.get(feature.input, (math.nan, math.nan))
        for feature in names.features
    ]
    tables = c99.constants(frame_unknown=unknown, frame_limits=task.answer_limits(model).T)
    ends = f"enum {{ ${{NAME}}_ENDS = {2 * model.cuts} }};\n"
    about = f"Predicts {', '.join(names.targets)} as fuzzy numbers."
    return Frame(about, places(names) + ends + _DECLARATIONS, f"{tables}\n{_DEFINITIONS}")
