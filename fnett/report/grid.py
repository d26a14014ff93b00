"""A table of text, and its Markdown and LaTeX forms, in which users' text stays text."""

import math
import re
import statistics
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace

_SIGNS = "αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ±≤≥≠≈∞→"
_SIGN_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma tau "
    "upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega "
    "pm leq geq neq approx infty rightarrow"
)
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # after a line break these would be read as its argument
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    **{sign: f"$\\{name}$" for sign, name in zip(_SIGNS, _SIGN_NAMES.split(), strict=True)},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο\u2212", "ABEZHIKMNOPTXo-", strict=True)),
}
# What pdfLaTeX lacks with no packages: all but the common accented letters, dashes and quotation marks.
_BEYOND_LATIN = re.compile(
    "(?:[«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ]|[^\x00-\u017f\u2013\u2014\u2018\u2019\u201c\u201d€…])+"
)
_MOST_DECIMALS = 7
# An underscore inside a word is plain text in Markdown.
_MARKDOWN = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")


@dataclass(frozen=True)
class Grid:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    """How many of the first columns hold words. The rest hold numbers, and align right."""
    bold_rows: Collection[int] = ()
    notes: Sequence[str] = ()

    def markdown(self) -> str:
        def line(cells: Sequence[str], bold: bool = False) -> str:
            texts = map(markdown_text, cells)
            return "| " + " | ".join(f"**{text}**" if bold and text else text for text in texts) + " |"

        rule = "|" + "---|" * self.text_columns + "--:|" * (len(self.header) - self.text_columns)
        rows = [line(row, index in self.bold_rows) for index, row in enumerate(self.rows)]
        title = [f"**{markdown_text(self.title)}**"] if self.title else []
        return (
            "\n\n".join(
                [*title, "\n".join([line(self.header), rule, *rows]), *map(markdown_text, self.notes)]
            )
            + "\n"
        )

    def latex(self) -> str:
        def line(cells: Sequence[str], bold: bool = False) -> str:
            texts = map(_latex_text, cells)
            return " & ".join(rf"\textbf{{{text}}}" if bold and text else text for text in texts) + r" \\"

        alignment = "l" * self.text_columns + "r" * (len(self.header) - self.text_columns)
        caption = _latex_text(" ".join([f"{self.title}.", *self.notes]))
        return "\n".join(
            [
                r"\begin{table}",
                r"\centering",
                rf"\caption{{{caption}}}",
                rf"\begin{{tabular}}{{{alignment}}}",
                r"\toprule",
                line(self.header),
                r"\midrule",
                *(line(row, index in self.bold_rows) for index, row in enumerate(self.rows)),
                r"\bottomrule",
                r"\end{tabular}",
                "\\end{table}\n",
            ]
        )


def without_repeated_notes(grids: Sequence[Grid]) -> list[Grid]:
    """For tables that are read together: of several in a row with the same notes, the last keeps them."""
    pairs = zip(grids, [*(grid.notes for grid in grids[1:]), None], strict=False)
    return [replace(grid, notes=()) if grid.notes == following else grid for grid, following in pairs]


def printable(text: str) -> str:
    """Text with its control characters spelled out, as they could move a terminal's cursor."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def markdown_text(text: str) -> str:
    text = _MARKDOWN.sub(r"\\\g<0>", printable(" ".join(text.split())))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _latex_text(text: str) -> str:
    text = unicodedata.normalize("NFC", printable(" ".join(text.split())))
    return _BEYOND_LATIN.sub(_latex_letters, text.translate(str.maketrans(_LATEX)))


def _latex_letters(found: re.Match[str]) -> str:
    """XeLaTeX and LuaLaTeX get the letters. pdfLaTeX, which would stop at them, gets their codes."""
    codes = "".join(f"{{[}}U+{ord(letter):04X}{{]}}" for letter in found[0])
    return rf"{{\ifdefined\Umathchar {found[0]}\else {codes}\fi}}"


def number(value: float | None, digits: int = 4) -> str:
    """A few significant digits, with an exponent only for the very small and the very large."""
    if value is None:
        return ""
    if 10**digits <= abs(value) < 1e9:
        return f"{value:.0f}"
    text = f"{value:.{max(digits - 2, 1)}e}" if 0 < abs(value) < 1e-3 else f"{value:.{digits}g}"
    return re.sub(r"e([+-])0", r"e\1", text)


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def places(value: float, digits: int) -> int:
    """The decimals that show so many significant digits of a value other than 0."""
    return digits - 1 - math.floor(math.log10(abs(value)))


def column_format(values: Iterable[float], spreads: Iterable[float] = ()) -> Callable[[float], str]:
    """How to write every number of one column, so that all have the same decimals.

    They show two digits of the median spread. Where there is none, they show three digits of the gap between
    the greatest and the least value. Either way the value nearest to 0 keeps from two to six digits.
    """
    finite = [value for value in values if math.isfinite(value)]
    sizes = [abs(value) for value in finite if value] or [1.0]
    if varying := [spread for spread in spreads if 0 < spread < math.inf]:
        decimals = max(places(statistics.median(varying), 2), places(min(sizes), 2))
    else:
        gap = max(finite, default=0) - min(finite, default=0)
        decimals = max(places(gap, 3) if gap else places(min(sizes), 4), places(min(sizes), 3))
    decimals = max(min(decimals, places(min(sizes), 6)), 0)
    if decimals > _MOST_DECIMALS or max(sizes) >= 1e10:
        return lambda value: re.sub(r"e([+-])0", r"e\1", f"{value:.2e}")
    while decimals and not varying and all(round(x, decimals - 1) == x for x in finite):
        decimals -= 1
    return lambda value: f"{value:z.{decimals}f}"
