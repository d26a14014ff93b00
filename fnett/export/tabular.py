"""The C frame of regress, classify and cluster: a row is encoded as in training, then goes to the core."""

from typing import Any

import numpy as np

from fnett import c99
from fnett.export.encoding import encoder_code
from fnett.export.frame import Frame, enumeration, outputs
from fnett.interfaces.model import Model
from fnett.interfaces.predictors import Classifier, Regressor
from fnett.tasks.tabular import TabularTask

_PREDICT = "${name}_predict(const double inputs[${NAME}_INPUTS]"


def tabular_frame(task: TabularTask[Any, Any], model: Model) -> Frame:
    declarations, definitions = encoder_code(task.encoder)
    count, returns = len(task.encoder.features), "return "
    if isinstance(model, Regressor):
        about, returns = f"Predicts {', '.join(task.targets)}.", ""
        declarations += f"\n{outputs(task.targets)}\n/* Fills the outputs, in the targets' units. */\n"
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
