"""The C frame of identify: an explicit state, which a history starts and each step advances."""

import numpy as np

from fnett import c99
from fnett.export.frame import Frame, places
from fnett.interfaces.dynamic import Dynamic
from fnett.interfaces.model import Names

_DECLARATIONS = """
/* All that the model remembers. It can be copied, and any number of them can run side by side. */
typedef struct { double values[${NAME}_STATE_SIZE]; } ${name}_state;

/*
 * Sets the state from measured rows, oldest first, each with its inputs and then its outputs. Only the
 * latest ${NAME}_WARMUP rows are read. With no rows, the history may be a null pointer.
 */
void ${name}_start(${name}_state *state, const double *history, int rows);

/* Takes the next row's inputs and fills that row's outputs, all in the table's own units. */
void ${name}_step(${name}_state *state, const double *inputs, double outputs[${NAME}_OUTPUTS]);
"""

_DEFINITIONS = """
void ${name}_start(${name}_state *state, const double *history, int rows)
{
    enum { frame_columns = ${NAME}_INPUTS + ${NAME}_OUTPUTS };
    double scaled[${NAME}_WARMUP * frame_columns + 1] = {0};
    const int read = rows < 0 ? 0 : rows < ${NAME}_WARMUP ? rows : ${NAME}_WARMUP;
    for (int cell = 0; cell < read * frame_columns; cell++)
        scaled[cell] = frame_scaled(history[(rows - read) * frame_columns + cell], cell % frame_columns);
    for (int place = 0; place < ${NAME}_STATE_SIZE; place++) state->values[place] = 0;
    core_start(state->values, scaled, read);
}

void ${name}_step(${name}_state *state, const double *inputs, double outputs[${NAME}_OUTPUTS])
{
    double scaled[${NAME}_INPUTS + 1] = {0};
    for (int input = 0; input < ${NAME}_INPUTS; input++) scaled[input] = frame_scaled(inputs[input], input);
    core_step(state->values, scaled, outputs);
    for (int output = 0, column = ${NAME}_INPUTS; output < ${NAME}_OUTPUTS; output++, column++)
        outputs[output] = outputs[output] * frame_scale[column] + frame_offset[column];
}
"""

_SCALING = """
static double frame_scaled(double value, int column)
{
    return frame_varies[column] ? (value - frame_offset[column]) / frame_scale[column] : 0;
}
"""


def dynamic_frame(names: Names, model: Dynamic) -> Frame:
    scaler = model.scaler
    sizes = f"enum {{ ${{NAME}}_WARMUP = {model.memory}, ${{NAME}}_STATE_SIZE = {max(model.c_state, 1)} }};\n"
    scaling = c99.constants(
        frame_offset=scaler.offset, frame_scale=scaler.scale, frame_varies=np.less(scaler.low, scaler.high)
    )
    about = f"Simulates {', '.join(names.targets)}, one row of the record at a time."
    return Frame(about, places(names) + sizes + _DECLARATIONS, scaling + _SCALING + _DEFINITIONS)
