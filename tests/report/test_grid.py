import shutil
import subprocess

import pytest

from fnett.report.grid import Grid, column_format


@pytest.mark.parametrize(
    ("values", "spreads", "texts"),
    [
        ([0.95, 0.9012345, 1.0], [0.012, 0.03, 0], ["0.950", "0.901", "1.000"]),
        ([4512.3, 12109.8], [310.2, 420.0], ["4512", "12110"]),
        ([0.00123, 0.5], [0.02, 0.1], ["0.0012", "0.5000"]),
        ([0.91234, 0.91301], [], ["0.91234", "0.91301"]),
        ([1 / 3], [], ["0.3333"]),
        ([1 / 3, 1 / 3 + 1e-15], [1e-16], ["0.333333", "0.333333"]),
        ([3.0, 15.0, 0.0], [0, 0], ["3", "15", "0"]),
        ([2e-12, 0.25], [], ["2.00e-12", "2.50e-1"]),
        ([-0.21, 0.35, float("inf")], [0.1], ["-0.21", "0.35", "inf"]),
    ],
)
def test_a_column_has_one_number_of_decimals(values, spreads, texts):
    assert list(map(column_format(values, spreads), values)) == texts


def test_greek_chinese_and_marks_compile_in_latex(tmp_path):
    labels = ["α=0.5 ΔΩ ά", "温度 모델", "año Ł ß ą µ °C ² ½", "a_b & 50% #1 ~^\\{}", "[x] *", "± ≤ → — “q”"]
    text = Grid("σ 温", ["name", "p"], [(label, "< 0.001") for label in labels], bold_rows={0, 1}).latex()
    assert r"$\alpha$=0.5 $\Delta$$\Omega$" in text
    assert r"\ifdefined\Umathchar 温度\else {[}U+6E29{]}{[}U+5EA6{]}\fi" in text
    if not shutil.which("pdflatex"):
        pytest.skip("there is no pdflatex")
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{text}\end{{document}}"
    (tmp_path / "t.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "t.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    assert done.returncode == 0, done.stdout[-1500:]
