"""What a comparison comes to, in sentences: which trainer, by how much, and how sure."""

from collections.abc import Sequence
from typing import NamedTuple

from fnett.report.comparison import Line, Ranking, average_ranks
from fnett.report.grid import p_text
from fnett.report.tables import column_writer

_SIGNIFICANT = 0.05


class Answer(NamedTuple):
    title: str
    headline: str
    detail: str


def answers(rankings: Sequence[Ranking]) -> list[Answer]:
    """Over all experiments of a task first, then for each table."""
    overall = []
    for found in average_ranks(rankings):
        (first, rank), (second, next_rank) = list(found.ranks.items())[:2]
        overall.append(
            Answer(
                f"Over {len(found.rankings)} {found.task} comparisons",
                f"{first} and {second} share the best average rank, {rank:.2f}."
                if rank == next_rank
                else f"{first} has the best average rank, {rank:.2f}, and {second} has {next_rank:.2f}.",
                "Ranks are not tested for significance.",
            )
        )
    return overall + [Answer(ranking.title, *_sentences(ranking)) for ranking in rankings]


def _sentences(ranking: Ranking) -> tuple[str, str]:
    if not ranking.dataset["rows"]:
        return "There are no rows to score the models on.", ""
    written, score = column_writer(ranking.lines, ranking.column), ranking.scores[0]["name"]
    means = {
        id(line): mean for line in ranking.lines if (mean := line.summary(ranking.column)[0]) is not None
    }
    eligible = [
        line for line in ranking.lines if id(line) in means and line.sound and line.sweep_winner is not False
    ]
    if not eligible:
        cause = (
            "a sweep needs validation scores"
            if all(x.sound for x in ranking.lines)
            else "runs failed or diverged"
        )
        return f"No trainer can be named the best: {cause}.", ""
    best = [line for line in eligible if line.best] or eligible[:1]
    mean, rivals = means[id(best[0])], [line for line in eligible if not any(line is own for own in best)]
    names, figure = [_name(ranking, line) for line in best[:5]], f"{score} {written(mean)}"
    if len(best) > 1:
        headline = (
            f"{', '.join(names[:-1])} and {names[-1] if len(best) <= 5 else 'others'} tie, with {figure}."
        )
    else:
        headline = f"{names[0]} is best, with {figure}." if rivals else f"{names[0]} has {figure}."
    details = []
    if rivals:
        second = means[id(rivals[0])]
        relative = second > 0 and not ranking.scores[0]["higher_is_better"]
        details.append(
            f"That is {written(abs(mean - second))}{f' ({1 - mean / second:.1%})' if relative else ''} "
            f"{'higher' if mean > second else 'lower'} than the next, {_name(ranking, rivals[0])}, "
            f"at {written(second)}."
        )
    elif len(best) == 1:
        details.append("It is the only trainer that can be ranked here.")
    if ranking.part == "train":
        details.append(
            "These scores are on training rows, which flatter. A split in the spec scores unseen rows."
        )
    elif rivals:
        details.append(_certainty(ranking, rivals[0]))
    return headline, " ".join(details)


def _name(ranking: Ranking, line: Line) -> str:
    namesakes = sum(other.label == line.label for other in ranking.lines)
    return f"{line.label} in {line.experiment.folder}" if namesakes > 1 else line.label


def _certainty(ranking: Ranking, second: Line) -> str:
    if second.p_value is None:
        return "Whether the lead is chance cannot be told without several folds or seeds that differ."
    p = f"p {p_text(second.p_value)}" if second.p_value < 0.001 else f"p = {p_text(second.p_value)}"
    if second.p_value >= _SIGNIFICANT:
        return f"The lead could be chance ({p})."
    if ranking.dataset["resampled_share"]:
        return f"The lead is likely to hold on more data of this kind ({p})."
    return f"The lead is not the luck of seeds ({p}), though it rests on this one test set."
