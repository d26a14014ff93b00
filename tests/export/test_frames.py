import ctypes
import subprocess

import numpy as np
import pandas as pd
import pytest

import fnett
from fnett import c99
from fnett.errors import InputError
from tests.c_export import FLAGS, assert_c_matches, compiled

AWKWARD = [
    "a */ int b; /*",
    "ends in \\",
    "what??/",
    'q"$NAME${x}\n#error',
    "温度",
    "湿度",
    "a b",
    "a_b",
    "x\u202e",
]


def trained(tmp_path, task, rows, trainer):
    fnett.run(
        {"task": task, "data": {"targets": ["y"]}, "trainers": [trainer]}, data=rows, out=tmp_path / "r"
    )
    return fnett.load(tmp_path / "r")


def mixed_rows(count=200):
    rng = np.random.default_rng(0)

    def with_gaps(values, share):
        return pd.Series(values).mask(rng.random(count) < share)

    rows = {
        "often missing": with_gaps(rng.normal(size=count), 0.2),
        "whole": rng.normal(size=count),
        "two": rng.choice(["yes", "no"], count),
        "three": rng.choice(["red", "green", "blue"], count),
        "gappy": with_gaps(rng.choice(["p", "q"], count), 0.1),
    }
    return pd.DataFrame(rows).assign(y=rng.normal(size=count))


def test_categories_gaps_and_unknown_categories_are_encoded_as_in_predict(tmp_path):
    rows = mixed_rows()
    saved = trained(tmp_path, "regress", rows, "linear").saved
    rows.loc[:5, ["two", "three", "gappy"]] = "new"
    rows.loc[6:9, ["whole", "two", "three"]] = None
    assert_c_matches(saved.task, saved.model, rows)


@pytest.mark.parametrize(("task", "trainer"), [("regress", "linear"), ("classify", "constant")])
def test_awkward_names_stay_names(task, trainer, tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({name: rng.choice(AWKWARD, 90) for name in AWKWARD})
    rows["y"] = rng.normal(size=90) if task == "regress" else rng.choice(AWKWARD, 90)
    saved = trained(tmp_path, task, rows, trainer).saved
    assert len(saved.task.inputs) == len(AWKWARD)
    assert_c_matches(saved.task, saved.model, rows)


def test_any_text_is_safe_in_a_comment_a_string_and_a_name():
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list('*/?\\\n\r"é_a1 '), size)) for size in rng.integers(0, 8, 1000)]
    source = "#include <math.h>\n" + "".join(
        f"{c99.comment(text)}{c99.comment(text, text)}const char *const T_{word} = {c99.string(text)};\n"
        for text, word in zip(texts, c99.identifiers(texts), strict=True)
    )
    library = compiled(source)
    found = [ctypes.c_char_p.in_dll(library, f"T_{word}").value.decode() for word in c99.identifiers(texts)]
    assert found == texts


def test_constants_keep_every_bit():
    values = np.array([[0.1, -5e-324, 1.7976931348623157e308], [np.inf, -np.inf, np.nan]])
    arrays = c99.constants(values=values, none=np.empty((2, 0)), flags=[True, False], one=2.5)
    library = compiled(f"#include <math.h>\n{arrays.replace('static ', '')}")
    np.testing.assert_array_equal((ctypes.c_double * 6).in_dll(library, "values"), values.ravel())


def test_another_file_can_call_it_under_a_chosen_name(tmp_path):
    rows = mixed_rows()
    model = trained(tmp_path, "regress", rows, "linear")
    compiled(source := model.export("c", name="pump"))
    (tmp_path / "pump.c").write_text(source)
    (tmp_path / "main.c").write_text(
        '#include <stdio.h>\n#define PUMP_HEADER_ONLY\n#include "pump.c"\nint main(void) {\n'
        "double x[PUMP_INPUTS] = {1, 2, PUMP_IN_TWO__YES, PUMP_IN_THREE__RED, PUMP_IN_GAPPY__Q}, y[1];\n"
        'pump_predict(x, y); printf("%.17g", y[PUMP_OUT_Y]); return 0; }\n'
    )
    subprocess.run(["cc", *FLAGS, "main.c", "pump.c", "-o", "main", "-lm"], cwd=tmp_path, check=True)
    expected = model.predict(pd.DataFrame([[1, 2, "yes", "red", "q"]], columns=rows.columns[:-1]))
    assert float(subprocess.check_output(tmp_path / "main")) == pytest.approx(expected["y"][0], abs=1e-12)
    with pytest.raises(InputError, match="--name should be"):
        model.export("c", name="a;b")
