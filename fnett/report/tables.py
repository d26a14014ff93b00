"""A comparison as tables for people."""

from collections.abc import Callable, Sequence

from fnett.report.comparison import AverageRanks, Line, Ranking, average_ranks
from fnett.report.grid import Grid, column_format, p_text, places
from fnett.writing import setting_text


def comparison_grids(
    rankings: Sequence[Ranking], most_lines: int | None = None, spreads: bool = True
) -> list[Grid]:
    """Without `spreads`, only the ranking score shows its own, which makes a narrower table."""
    grids = [_ranking_grid(ranking, most_lines, spreads) for ranking in rankings]
    return grids + [_ranks_grid(found) for found in average_ranks(rankings)]


def column_writer(lines: Sequence[Line], column: str) -> Callable[[float], str]:
    """How the means and spreads of a column of the results are written."""
    summaries = [line.summary(column) for line in lines]
    means = [mean for mean, _ in summaries if mean is not None]
    if column == "parameters":
        return lambda value: f"{value:.0f}"
    if column == "fit_seconds":  # times differ from run to run by more than a third digit
        decimals = min(max(places(min(means, default=0) or 1, 2), 0), 3)
        return lambda value: f"{value:.{decimals}f}"
    return column_format(means, (spread for _, spread in summaries if spread))


def _summary(lines: Sequence[Line], column: str, with_spread: bool) -> Callable[[Line], str]:
    written = column_writer(lines, column)
    with_spread = with_spread and any(line.summary(column)[1] for line in lines)

    def cell(line: Line) -> str:
        mean, spread = line.summary(column)
        if mean is None:
            return ""
        return written(mean) + (f" ± {written(spread)}" if with_spread and spread is not None else "")

    return cell


def _ranking_grid(ranking: Ranking, most_lines: int | None, spreads: bool) -> Grid:
    lines = [
        line
        for place, line in enumerate(ranking.lines)
        if most_lines is None or place < most_lines or line.sweep_winner or line.best
    ]
    folders = {line.experiment.folder for line in lines}
    names_differ = len({line.experiment.name for line in lines}) == len(folders)

    def trainer(line: Line) -> str:
        label = line.trainer["sweep"] if line.trainer["sweep"] and line.settings else line.label
        return str(label) + (" *" if line.best else "") + (" (chosen)" if line.sweep_winner else "")

    def settings(line: Line) -> str:
        texts = (f"{key}={setting_text(value)}" for key, value in line.settings.items())
        return " ".join(text for text in texts if text not in trainer(line).split())

    def source(line: Line) -> str:
        return (
            "" if len(folders) == 1 else line.experiment.name if names_differ else str(line.experiment.folder)
        )

    first = ranking.scores[0]
    words: dict[str, Callable[[Line], str]] = {"experiment": source, "trainer": trainer, "settings": settings}
    figures: dict[str, Callable[[Line], str]] = {
        first["name"]: _summary(ranking.lines, ranking.column, True),
        "p": lambda line: "" if line.p_value is None else p_text(line.p_value),
        "validation": _summary(lines, f"validation_{first['name']}", False),
        **{s["name"]: _summary(lines, f"{ranking.part}_{s['name']}", spreads) for s in ranking.scores[1:]},
        "runs": lambda line: str(len(line.rows)),
        "failed": lambda line: str(line.statuses["failed"] or ""),
        "diverged": lambda line: str(line.statuses["diverged"] or ""),
        "params": _summary(lines, "parameters", False),
        "fit s": _summary(lines, "fit_seconds", False),
    }
    columns = {
        name: cells
        for name, cell in (words | figures).items()
        if any(cells := [cell(line) for line in lines])
    }
    return Grid(
        ranking.title,
        list(columns),
        list(zip(*columns.values(), strict=True)),
        text_columns=len(columns.keys() & words.keys()),
        bold_rows={place for place, line in enumerate(lines) if line.best},
        notes=_notes(ranking, lines),
    )


def _notes(ranking: Ranking, lines: Sequence[Line]) -> list[str]:
    first = ranking.scores[0]
    if not ranking.dataset["rows"]:
        return ["With a table under `data.file`, the models would be scored."]
    notes = [f"Ranked by {first['name']}; {'higher' if first['higher_is_better'] else 'lower'} is better."]
    if any(len(line.rows) > 1 for line in lines):
        notes[0] += " Mean ± standard deviation over the runs."
    if any(line.best for line in lines):
        notes[0] += " * marks the best."
    if any(line.p_value is not None for line in lines):
        test = (
            "corrected resampled t-test" if ranking.dataset["resampled_share"] else "paired t-test over seeds"
        )
        notes.append(f"p: {test} against the best, with Holm's correction for all pairs.")
    if any(line.sweep_winner for line in lines):
        notes.append("Of a sweep, only the setting that was chosen on validation rows can be the best.")
    elif any(line.sweep_winner is False for line in lines):
        notes.append("The sweep has no validation scores, so none of its settings is named the winner.")
    if not all(line.sound for line in lines):
        notes.append("Means leave out failed and diverged runs, so trainers that have any rank last.")
    if hidden := len(ranking.lines) - len(lines):
        notes.append(f"{hidden:,} more lines are left out: --format csv has them all.")
    return notes


def _ranks_grid(found: AverageRanks) -> Grid:
    return Grid(
        f"Average rank over {len(found.rankings)} {found.task} comparisons",
        ["trainer", "average rank"],
        [(label, f"{rank:.2f}") for label, rank in found.ranks.items()],
        notes=["Only trainers that are in every one of them are ranked."],
    )
