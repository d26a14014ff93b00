import pytest
from pydantic import ValidationError

from fnett.data.variables import Variable
from fnett.fuzzy.cells import Cell


def test_columns():
    assert Variable().columns("y") == ("y",)
    assert Variable(spread="s").columns("y") == ("y", "s")
    assert Variable(center="c", left="l", right="r").columns("y") == ("c", "l", "r")
    assert Variable(corners=["a", "b"]).columns("y") == ("a", "b")


def test_labels_as_yaml_delivers_them_span_the_range():
    words = Variable(labels={"low": ["1", "2.5"], "high": 7}).words
    assert words.labels == {"low": Cell.interval(1, 2.5), "high": Cell.interval(7, 7)}
    assert words.range == (1, 7)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"corners": ["a", "b"], "center": "c"}, "either `corners`"),
        ({"corners": ["a"]}, "at least 2"),
        ({"spread": "s", "left": "l", "right": "r"}, "either `spread`"),
        ({"left": "l"}, "go together"),
        ({"shape": "bell"}, "needs spreads"),
        ({"range": [1, 1]}, "least, greatest"),
        ({"labels": ["low", "high"]}, "needs a `range`"),
        ({"labels": ["low", "LOW "], "range": [0, 1]}, "twice"),
        ({"labels": ["?"], "range": [0, 1]}, "cannot be a label"),
        ({"labels": {}}, "1 to 200"),
        ({"labels": {"low": "tri(3, 2, 1)"}}, "label 'low'.*out of order"),
        ({"labels": {"low": "tri(0, 1, 3)"}, "range": [0, 2]}, "outside the range"),
        ({"labels": {"low": "tri(1", "2": None, "3)": None}}, "in quotes"),
    ],
)
def test_refusals(keys, cause):
    with pytest.raises(ValidationError, match=cause):
        Variable(**keys)
