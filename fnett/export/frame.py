"""What each exported file has: an introduction, declarations, the model's core and the public functions."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from string import Template

import fnett
from fnett import c99
from fnett.interfaces.model import Names

_USE = (
    "It is C99, allocates nothing and needs only math.h, so link with -lm and do not use -ffast-math. "
    "To call it from another file, define ${NAME}_HEADER_ONLY there and include this one."
)


@dataclass(frozen=True)
class Frame:
    """The task's part of a file. In its code, `$name` and `$NAME` stand for the prefix of public names."""

    about: str
    """One sentence on what the model is."""
    declarations: str
    definitions: str

    def text(self, name: str, core: str, notes: Sequence[str] = ()) -> str:
        def named(code: str) -> str:
            return Template(code).substitute(name=name, NAME=name.upper())

        paragraphs = [f"{self.about} Written by fnett {fnett.__version__}.", *notes, named(_USE)]
        lines = [line for paragraph in paragraphs for line in ("", *textwrap.wrap(paragraph, 106))]
        return "\n".join(
            [
                c99.comment(*lines[1:]),
                named(self.declarations),
                named("#ifndef ${NAME}_HEADER_ONLY\n#include <math.h>\n"),
                core.strip("\n") + "\n",
                named(self.definitions),
                "#endif\n",
            ]
        )


def remark(*lines: str) -> str:
    """A comment of users' words, for a frame's code."""
    return c99.comment(*lines).replace("$", "$$")


def enumeration(prefix: str, names: Sequence[str], remarks: Sequence[str] | None = None) -> str:
    """A constant for the place of each name, such as FNETT_IN_AGE."""
    rows = (
        f"    ${{NAME}}_{prefix}_{word}{',' if place + 1 < len(names) else ''} {remark(said)}"
        for place, (word, said) in enumerate(zip(c99.identifiers(names), remarks or names, strict=True))
    )
    return f"enum {{\n{''.join(rows)}}};\n" if names else ""


def places(names: Names) -> str:
    """The counts and places of a model's inputs and outputs."""
    count = f"enum {{ ${{NAME}}_INPUTS = {len(names.inputs)} }};\n"
    return count + enumeration("IN", names.inputs) + outputs(names.targets)


def outputs(targets: Sequence[str]) -> str:
    """The count and places of a model's outputs."""
    return f"enum {{ ${{NAME}}_OUTPUTS = {len(targets)} }};\n{enumeration('OUT', targets)}"
