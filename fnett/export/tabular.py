"""The C frame of regress, classify and cluster: a row is encoded as in training, then goes to the core."""

from typing import Any

import numpy as np

from fnett import c99
from fnett.data.encoder import CategoryInput, Encoder, NumberInput
from fnett.export.frame import Frame, enumeration
from fnett.interfaces.model import Model
from fnett.interfaces.predictors import Classifier, Regressor
from fnett.tasks.tabular import TabularTask

_PREDICT = "${name}_predict(const double inputs[${NAME}_INPUTS]"
_LOOK_UP = """
int ${name}_category(int input, const char *text)
{
    for (unsigned place = 0; place < sizeof frame_categories / sizeof *frame_categories; place++) {
        const char *known = frame_categories[place].text, *given = text;
        while (*known && *known == *given) known++, given++;
        if (frame_categories[place].input == input && *known == *given) return frame_categories[place].code;
    }
    return -1;
}
"""


def tabular_frame(task: TabularTask[Any, Any], model: Model) -> Frame:
    declarations, definitions = _inputs(task.encoder)
    count, returns = len(task.encoder.features), "return "
    if isinstance(model, Regressor):
        about, returns = f"Predicts {', '.join(task.targets)}.", ""
        declarations += f"\nenum {{ ${{NAME}}_OUTPUTS = {len(task.targets)} }};\n"
        declarations += enumeration("OUT", task.targets)
        declarations += "\n/* Fills the outputs, in the targets' units. */\n"
        signature = "void " + _PREDICT + ", double outputs[${NAME}_OUTPUTS])"
        call = "core(features, outputs)"
    elif isinstance(model, Classifier):
        about = f"Gives the class of {task.targets[0]}."
        given = "scores" if model.classify(np.zeros((1, count))).probabilities is None else "probabilities"
        classes = "const char *const ${name}_classes[${NAME}_CLASSES]"
        declarations += f"\nenum {{ ${{NAME}}_CLASSES = {len(model.classes)} }};\n"
        declarations += f"{enumeration('CLASS', model.classes)}extern {classes};\n"
        declarations += f"\n/* Returns the class, and fills the {given} of all classes. */\n"
        definitions += f"\n{classes} = {{{', '.join(map(c99.string, model.classes))}}};\n"
        signature = "int " + _PREDICT + ", double outputs[${NAME}_CLASSES])"
        call = "core(features, outputs)"
    else:
        about = "Gives the cluster of a row."
        declarations += "\n/* Returns the cluster, as `fnett predict` numbers it. */\n"
        signature, call = f"int {_PREDICT})", "core(features)"
    body = f"    double features[{count}];\n    frame_encode(inputs, features);\n    {returns}{call};\n"
    return Frame(about, f"{declarations}{signature};\n", f"{definitions}\n{signature}\n{{\n{body}}}\n")


def _inputs(encoder: Encoder) -> tuple[str, str]:
    """The declarations and the definitions that concern a row of inputs."""
    remarks = [
        f"{column.name}, from {column.low:.6g} to {column.high:.6g} in training; {column.words}"
        if isinstance(column, NumberInput)
        else f"{column.name}, one of the codes below; {column.words}"
        for column in encoder.inputs
    ]
    names = [column.name for column in encoder.inputs]
    declarations = "/* The place of each input. Give them in the table's own units, and NAN for a gap. */\n"
    declarations += f"enum {{ ${{NAME}}_INPUTS = {len(names)} }};\n{enumeration('IN', names, remarks)}"
    entries, steps = [], []
    for place, (word, column) in enumerate(zip(c99.identifiers(names), encoder.inputs, strict=True)):
        if isinstance(column, CategoryInput):
            declarations += enumeration(f"IN_{word}_", column.levels)  # no input's word has two underscores
            entries += [f"    {{{place}, {i}, {c99.string(x)}}},\n" for i, x in enumerate(column.levels)]
        steps += _encoding(column, f"inputs[{place}]")
    definitions = "static void frame_encode(const double *inputs, double *features)\n{\n"
    definitions += "    (void)inputs;\n" + "".join(f"    {step}\n" for step in steps) + "}\n"
    if entries:
        declarations += (
            "\n/* The code of a category of an input, as training spelt it, or -1, which means unknown. */\n"
            "int ${name}_category(int input, const char *text);\n"
        )
        table = "static const struct { int input, code; const char *text; } frame_categories[]"
        definitions += f"\n{table} = {{\n{''.join(entries)}}};\n{_LOOK_UP}"
    return declarations, definitions


def _encoding(column: NumberInput | CategoryInput, cell: str) -> list[str]:
    """The statements that do what the column's `encode` does."""
    if isinstance(column, NumberInput):
        fill = c99.number(column.fill)
        value = fill if column.low == column.high else f"isnan({cell}) ? {fill} : {cell}"
        return [f"*features++ = {value};", *[f"*features++ = isnan({cell}) ? 1 : 0;"] * column.flagged]
    known = len(column.levels)
    of_gap = known if column.has_gaps else column.fallback
    code = f"isnan({cell}) ? {of_gap} : {cell} >= 0 && {cell} < {known} ? (int){cell} : {column.fallback}"
    first, last = column.indicated[0], column.indicated[-1]
    return [f"for (int code = {first}; code <= {last}; code++)", f"    *features++ = code == ({code});"]
