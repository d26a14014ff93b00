"""Runs gathered into one ranking for each set of scored rows."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from fnett.experiment.results import FINAL, Experiment, Row
from fnett.report.statistics import holm, mean_and_spread, paired_p_value
from fnett.writing import setting_text

_DIGITS = 9
"""Means that agree this far are a tie: the rest is rounding."""


@dataclass
class Line:
    """One trainer with fixed options, over its seeds and folds."""

    experiment: Experiment
    label: str
    rows: list[Row]
    """The scored runs, whatever their status."""
    statuses: Counter[str]
    """Of all its runs, final models included."""
    sweep_winner: bool | None
    """None outside a sweep."""
    settings: dict[str, Any] = field(default_factory=dict)
    best: bool = False
    p_value: float | None = None

    @property
    def trainer(self) -> Mapping[str, Any]:
        described: Mapping[str, Any] = self.experiment.manifest["trainers"][self.label]
        return described

    @property
    def sound(self) -> bool:
        return set(self.statuses) == {"ok"}

    def by_run(self, column: str) -> dict[tuple[int, int | str], float]:
        return {
            (row["seed"], row["fold"]): value
            for row in self.rows
            if row["status"] == "ok" and (value := row.get(column)) is not None
        }

    def summary(self, column: str) -> tuple[float | None, float | None]:
        return mean_and_spread(list(self.by_run(column).values()))


@dataclass
class Ranking:
    """Lines that were scored on the very same rows, best first."""

    task: str
    dataset: Mapping[str, Any]
    scores: Sequence[Mapping[str, Any]]
    lines: list[Line] = field(default_factory=list)

    @property
    def part(self) -> str:
        return str(self.dataset["part"])

    @property
    def column(self) -> str:
        """The column of the results that ranks."""
        return f"{self.part}_{self.scores[0]['name']}"

    @property
    def title(self) -> str:
        names = ", ".join(dict.fromkeys(line.experiment.name for line in self.lines))
        swept = "".join(f", {key}={setting_text(value)}" for key, value in self.dataset["swept"].items())
        return f"{names}{swept}: {self.dataset['scoring']}"

    def order(self, line: Line) -> tuple[bool, float]:
        """A mean that leaves out failed or diverged runs flatters, so such a line comes after the others."""
        mean = line.summary(self.column)[0]
        if mean is None:
            return True, float("inf")
        mean = float(f"{mean:.{_DIGITS}g}")
        return not line.sound, -mean if self.scores[0]["higher_is_better"] else mean


def compare(experiments: Sequence[Experiment]) -> list[Ranking]:
    rankings: dict[str, Ranking] = {}
    for experiment in experiments:
        manifest = experiment.manifest
        rows_of: dict[str, list[Row]] = defaultdict(list)
        for row in experiment.rows:
            rows_of[row["dataset"]].append(row)
        for key, rows in rows_of.items():
            dataset = manifest["datasets"][key]
            ranking = rankings.setdefault(
                dataset["basis"], Ranking(manifest["task"], dataset, manifest["scores"])
            )
            ranking.lines += _lines(experiment, rows, dataset["folds"] is not None)
    for ranking in rankings.values():
        ranking.lines.sort(key=ranking.order)
        _find_differing_settings(ranking.lines)
        _test_against_best(ranking)
    return list(rankings.values())


def _lines(experiment: Experiment, rows: list[Row], folded: bool) -> list[Line]:
    rows_of: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        rows_of[row["trainer"]].append(row)
    winners = set(experiment.sweep_winners(rows).values())
    return [
        Line(
            experiment,
            label,
            [row for row in own if not folded or row["fold"] != FINAL],
            Counter(row["status"] for row in own),
            label in winners if experiment.manifest["trainers"][label]["sweep"] else None,
        )
        for label, own in rows_of.items()
    ]


def _find_differing_settings(lines: Sequence[Line]) -> None:
    """The options in which lines of the same trainer differ."""
    alike: dict[str, list[Line]] = defaultdict(list)
    for line in lines:
        alike[line.trainer["use"]].append(line)
    for group in alike.values():
        first = group[0].trainer["options"]
        known = dict.fromkeys(key for line in group for key in line.trainer["options"])
        keys = [
            key for key in known if any(line.trainer["options"].get(key) != first.get(key) for line in group)
        ]
        for line in group:
            line.settings = {key: v for key in keys if (v := line.trainer["options"].get(key)) is not None}


def _test_against_best(ranking: Ranking) -> None:
    """Of a sweep, only the validation winner may be best: the best test score of many would be luck."""
    scored = {id(line): runs for line in ranking.lines if (runs := line.by_run(ranking.column))}
    eligible = [
        line for line in ranking.lines if id(line) in scored and line.sound and line.sweep_winner is not False
    ]
    if not eligible or len(ranking.lines) == 1:
        return
    best = eligible[0]
    for line in eligible:
        line.best = ranking.order(line) == ranking.order(best)
    if ranking.part == "train":
        return
    tests = []
    for line in ranking.lines:
        if not line.best and id(line) in scored:
            differences = [
                v - scored[id(best)][run] for run, v in scored[id(line)].items() if run in scored[id(best)]
            ]
            if (p := paired_p_value(differences, ranking.dataset["resampled_share"])) is not None:
                tests.append((line, p))
    # The best was picked by these very scores, so each pair counts that could have been tested instead.
    pairs = math.comb(len(eligible), 2) + len(eligible) * (len(scored) - len(eligible))
    for (line, _), corrected in zip(tests, holm([p for _, p in tests], pairs), strict=True):
        line.p_value = corrected


@dataclass(frozen=True)
class AverageRanks:
    task: str
    rankings: Sequence[Ranking]
    ranks: Mapping[str, float]


def average_ranks(rankings: Sequence[Ranking]) -> list[AverageRanks]:
    """For each task, the mean rank of the trainers that all of its experiments have. Ties share a rank."""
    alike: dict[tuple[str, str], list[Ranking]] = defaultdict(list)
    for ranking in rankings:
        alike[ranking.task, ranking.part].append(ranking)
    averages = []
    for (task, _), group in alike.items():
        group = [ranking for ranking in group if len({line.label for line in ranking.lines}) > 1]
        if len(group) < 2 or len({line.experiment.folder for ranking in group for line in ranking.lines}) < 2:
            continue
        orders = [{line.label: ranking.order(line) for line in reversed(ranking.lines)} for ranking in group]
        shared = [label for label in orders[0] if all(label in order for order in orders)]
        ranks = dict.fromkeys(shared, 0.0)
        for order in orders:
            ordered = sorted(order[label] for label in shared)
            for label in shared:
                rank = (bisect_left(ordered, order[label]) + bisect_right(ordered, order[label]) + 1) / 2
                ranks[label] += rank / len(orders)
        if len(shared) > 1:
            averages.append(AverageRanks(task, group, dict(sorted(ranks.items(), key=lambda item: item[1]))))
    return averages


def records(rankings: Sequence[Ranking]) -> list[dict[str, Any]]:
    """One flat record a line, for CSV, JSON and DataFrames. Records with the same `basis` are comparable."""
    ranks_of = {id(ranking): found.ranks for found in average_ranks(rankings) for ranking in found.rankings}
    flat = []
    for ranking in rankings:
        columns = [f"{ranking.part}_{score['name']}" for score in ranking.scores]
        columns += [f"{part}_{ranking.scores[0]['name']}" for part in ("train", "validation")]
        for rank, line in enumerate(ranking.lines, 1):
            record = {
                "experiment": line.experiment.name,
                "trainer": line.label,
                "settings": " ".join(f"{key}={setting_text(value)}" for key, value in line.settings.items()),
                **{
                    key: setting_text(v) if isinstance(v, list | dict) else v
                    for key, v in ranking.dataset["swept"].items()
                },
                "scoring": ranking.dataset["scoring"],
                "ranked_by": ranking.column,
                "rank": rank,
                "best": line.best,
                "p_value": line.p_value,
                "sweep_winner": line.sweep_winner,
                "runs": len(line.rows),
                "failed": line.statuses["failed"],
                "diverged": line.statuses["diverged"],
            }
            for column in (*columns, "fit_seconds", "parameters"):
                mean, spread = line.summary(column)
                if mean is not None:
                    record |= {f"{column}_mean": mean, f"{column}_std": spread}
            average = ranks_of.get(id(ranking), {}).get(line.label)
            flat.append(record | {"average_rank": average, "basis": ranking.dataset["basis"]})
    return flat
