from collections import Counter
from types import SimpleNamespace

import pytest

from fnett.report.answer import answers
from fnett.report.comparison import Line, Ranking, _test_against_best


def answer(scores, part="test", share=0.2, status="ok"):
    dataset = {"part": part, "resampled_share": share, "rows": 9, "swept": {}, "scoring": "folds"}
    ranking = Ranking("regress", dataset, [{"name": "rmse", "higher_is_better": False}])
    for label, own in scores.items():
        rows = [{"seed": 0, "fold": run, "status": status, f"{part}_rmse": x} for run, x in enumerate(own)]
        ranking.lines.append(
            Line(SimpleNamespace(name="e", folder="e"), label, rows, Counter([status]), None)
        )
    ranking.lines.sort(key=ranking.order)
    _test_against_best(ranking)
    (found,) = answers([ranking])
    return f"{found.headline} {found.detail}"


def test_it_says_which_trainer_by_how_much_and_how_sure():
    text = answer({"far": [9, 9.5, 9], "near": [4.1, 4.9, 6], "good": [3, 4, 5]})
    assert text.startswith(
        "good is best, with rmse 4.00. That is 1.00 (20.0%) lower than the next, near, at 5.00."
    )
    assert "likely to hold on more data of this kind (p = 0.0" in text


@pytest.mark.parametrize(
    ("scores", "how", "words"),
    [
        ({"a": [1, 5, 3], "b": [4, 2, 4]}, {}, "could be chance (p = 0."),
        ({"a": [1, 1.1, 1], "b": [4, 4, 4]}, {"share": None}, "rests on this one test set"),
        ({"a": [1], "b": [2]}, {}, "cannot be told"),
        ({"a": [1, 2], "b": [2, 4]}, {"part": "train"}, "on training rows"),
        ({"a": [1, 2], "b": [2, 1]}, {}, "a and b tie"),
        ({"a": [1, 2]}, {}, "the only trainer"),
        ({"a": [1, 2]}, {"status": "diverged"}, "No trainer can be named"),
    ],
)
def test_it_claims_no_more_than_the_runs_show(scores, how, words):
    assert words in answer(scores, **how)
