"""The C frame of identify: an explicit state, which a history starts and each step advances."""

import numpy as np

from fnett import c99
from fnett.export.encoding import encoder_code
from fnett.export.frame import Frame, outputs
from fnett.interfaces.dynamic import Dynamic
from fnett.tasks.identify import IdentifyTask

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
static double frame_scaled(double value, int column)
{
    return frame_varies[column] ? (value - frame_offset[column]) / frame_scale[column] : 0;
}

static void frame_read(const double *inputs, double *scaled)
{
    frame_encode(inputs, scaled);
    for (int column = 0; column < frame_features; column++)
        scaled[column] = frame_scaled(scaled[column], column);
}

void ${name}_start(${name}_state *state, const double *history, int rows)
{
    double scaled[${NAME}_WARMUP * (frame_features + ${NAME}_OUTPUTS) + 1] = {0};
    const int read = rows < 0 ? 0 : rows < ${NAME}_WARMUP ? rows : ${NAME}_WARMUP;
    for (int row = 0; row < read; row++) {
        const double *given = history + (rows - read + row) * (${NAME}_INPUTS + ${NAME}_OUTPUTS);
        double *own = scaled + row * (frame_features + ${NAME}_OUTPUTS);
        frame_read(given, own);
        for (int output = 0, column = frame_features; output < ${NAME}_OUTPUTS; output++, column++)
            own[column] = frame_scaled(given[${NAME}_INPUTS + output], column);
    }
    for (int place = 0; place < ${NAME}_STATE_SIZE; place++) state->values[place] = 0;
    core_start(state->values, scaled, read);
}

void ${name}_step(${name}_state *state, const double *inputs, double outputs[${NAME}_OUTPUTS])
{
    double scaled[frame_features + 1] = {0};
    frame_read(inputs, scaled);
    core_step(state->values, scaled, outputs);
    for (int output = 0, column = frame_features; output < ${NAME}_OUTPUTS; output++, column++)
        outputs[output] = outputs[output] * frame_scale[column] + frame_offset[column];
}
"""


def dynamic_frame(task: IdentifyTask, model: Dynamic) -> Frame:
    scaler, (inputs, encoding) = model.scaler, encoder_code(task.encoder)
    sizes = f"enum {{ ${{NAME}}_WARMUP = {model.memory}, ${{NAME}}_STATE_SIZE = {max(model.c_state, 1)} }};\n"
    scaling = c99.sizes(frame_features=model.inputs) + c99.constants(
        frame_offset=scaler.offset, frame_scale=scaler.scale, frame_varies=np.less(scaler.low, scaler.high)
    )
    about = f"Simulates {', '.join(task.targets)}, one row of the record at a time."
    if task.sample_time:
        unit = "units of time" if task.clock and task.clock.unit is None else "seconds"
        about += f" Rows are {task.sample_time:.6g} {unit} apart."
    declarations = f"{inputs}\n{outputs(task.targets)}{sizes}{_DECLARATIONS}"
    return Frame(about, declarations, f"{encoding}\n{scaling}{_DEFINITIONS}")
