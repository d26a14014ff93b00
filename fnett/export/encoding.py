"""The encoder in C: from a row of numbers and categories' codes to the features that a model takes."""

from fnett import c99
from fnett.data.encoder import CategoryInput, Encoder, NumberInput
from fnett.export.frame import enumeration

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


def encoder_code(encoder: Encoder) -> tuple[str, str]:
    """The declarations that concern a row of inputs, and definitions such as `frame_encode`."""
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
    definitions += "    (void)inputs, (void)features;\n" + "".join(f"    {step}\n" for step in steps) + "}\n"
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
