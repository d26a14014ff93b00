import contextlib

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from fnett.data.bundled import BUNDLED
from fnett.errors import InputError
from fnett.experiment.design import load_design
from fnett.experiment.schema import spec_schema

SERIES = "task: identify\ndata: {file: a.csv, targets: [y]}\n"
MAP = "task: cluster\ndata: {file: a.csv}\n"
SPECS = sorted(path for path in (BUNDLED / "experiments").rglob("*.yaml") if path.parent.name != "claims")


@pytest.fixture
def design(tmp_path):
    def load(text, **settings):
        (tmp_path / "s.yaml").write_text(text, encoding="utf-8")
        return load_design(tmp_path / "s.yaml", settings)

    return load


def test_scalars_take_the_type_of_their_field(design):
    found = design(
        "task: identify\ndata: {file: a.csv, inputs: [NO, on, null, 1.50], target: presión}\n"
        "seed: 010\ntrainers: [{use: esn, ridge: 1e-6}]"
    )
    (candidate,) = found.candidates
    assert (found.name, found.seeds, candidate.trainer.ridge) == ("s", (10,), 1e-6)
    assert candidate.setup.data.inputs == ("NO", "on", "null", "1.50")
    assert candidate.setup.data.targets == ("presión",)


def test_a_range_where_a_list_belongs_shows_the_list_form(design):
    with pytest.raises(InputError, match=r"line 5: trainers\.lags: .*a list such as \[1, 2\].*1:2"):
        design(SERIES + "trainers:\n  - use: arx\n    lags: 1:2\n")


def test_every_fault_is_reported_at_once_with_its_line(design):
    with pytest.raises(InputError) as caught:
        design(
            MAP + "split: {fold: 3}\nseeds: [a]\ntrainers:\n"
            "  - use: som\n    epochs: 3\n    epochs: 4\n    shpae: [2, 2]\n    leak: 0.5\n"
            "  - bcrisp\n  - pson\n  - {use: psom, sweep: {units: [5, -1]}}\n"
        )
    found = [line.split("s.yaml, ")[1] for line in str(caught.value).splitlines()]
    expected = [
        ("line 3", "did you mean 'folds'"),
        ("line 4", "integer"),
        ("line 8", "'epochs' is given twice"),
        ("line 9", "did you mean 'shape'"),
        ("line 10", "leak: unknown key"),
        ("line 11", "bcrisp is for the fuzzy task, not cluster"),
        ("line 12", "did you mean 'psom'"),
        ("line 13", "not '-1'"),
    ]
    assert len(found) == len(expected)
    for line, cause in expected:
        assert any(text.startswith(f"{line}:") and cause in text for text in found), (line, cause, found)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(15))
HUNDRED = list(range(1, 101))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BOMB, "limited to 200,000 values"),
        ("a: &a [*a]", "limited to 20 levels"),
        ("[" * 5000, "limited to 20 levels"),
        ("# " + "x" * 300_000, "limit of 256 KB"),
        (
            MAP + f"sweep: {{units: {HUNDRED}, delay: {HUNDRED}, radius: {HUNDRED}}}",
            "1,000,000 runs.*100,000",
        ),
        (MAP + "name: !!python/object/apply:os.getcwd []", "line 3: tags"),
        (MAP + "seeds: [1, 2\nname: a\n", "line 3: this is not valid YAML"),
        (MAP + "split:\n\tfolds: 2", "line 4.*spaces, not tabs"),
        (MAP + "split: {folds: 3, test_fraction: 0.2}", "only one of"),
        (MAP + "trainers: [som, som]", "stands twice"),
        (MAP + "name: ../elsewhere", "without slashes"),
        ("task: clustering\ndata: {file: a.csv}", "did you mean 'cluster'"),
        ("task: decode\ndata: {generator: {name: fh-cdma, user: 3}}", "did you mean 'users'"),
        ("task: cluster", "data: is required"),
        ("x,y\n1,2\n", "is not a spec"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_spec_is_refused_with_its_cause(design, text, message):
    with pytest.raises(InputError, match=message):
        design(text)


def test_a_sweep_runs_every_combination_under_distinct_labels(design):
    found = design(MAP + "trainers: [psom, {use: som, sweep: {epochs: [1, 02], shape: [[2, 3], [4, 4]]}}]")
    assert [candidate.label for candidate in found.candidates] == [
        "psom",
        "som epochs=1 shape=[2,3]",
        "som epochs=1 shape=[4,4]",
        "som epochs=2 shape=[2,3]",
        "som epochs=2 shape=[4,4]",
    ]
    assert [candidate.sweep for candidate in found.candidates] == [None] + ["som"] * 4


def test_a_sweep_can_vary_a_generator(design):
    found = design("task: decode\ndata: {generator: fh-cdma}\nsweep: {data.generator.users: [2, 5]}")
    assert [(c.label, c.setup.data.generator.users, c.sweep) for c in found.candidates] == [
        ("psom", 2, None),
        ("psom", 5, None),
    ]


def test_entries_of_one_trainer_are_told_apart_and_may_share_keys(design):
    found = design(MAP + "trainers: [&base {use: som, epochs: 3}, {<<: *base, mode: online}]")
    assert [candidate.label for candidate in found.candidates] == ["som epochs=3", "som epochs=3 mode=online"]


def test_set_changes_keys_one_trainer_or_all_that_have_an_option(design):
    text = MAP + "split: {folds: 3}\ntrainers: [psom, som, {use: som, label: big}]"
    changes = {"seeds": "[4, 5]", "split.test_fraction": "0.5", "epochs": "7", "trainers.big.shape": "[9, 9]"}
    found = design(text, **changes)
    _, som, big = found.candidates
    assert (found.seeds, som.setup.split.folds, som.setup.split.test_fraction) == ((4, 5), None, 0.5)
    assert (som.trainer.epochs, big.trainer.epochs, big.trainer.shape) == (7, 7, (9, 9))
    assert som.trainer.shape != (9, 9)
    with pytest.raises(InputError, match="--set epoch: unknown key; did you mean 'epochs'"):
        design(text, epoch="7")
    with pytest.raises(InputError, match=r"--set epochs: trainers\.epochs: should be a valid integer"):
        design(text, epochs="many")


KEYS = "task data split seeds trainers sweep use label file generator name test folds variables targets units"
WORDS = st.sampled_from(
    f"{KEYS} cluster fuzzy som psom blobs data.rows split.test.file data 1 -1 nan".split()
)
VALUES = st.recursive(
    WORDS | st.none(), lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3)
)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    st.text("ab:-[]{},&*!<>|'\"#% \n\t\0é?", max_size=30)
    | st.dictionaries(WORDS, VALUES, max_size=3).map(
        lambda keys: yaml.safe_dump({"task": "cluster", "data": {"file": "a.csv"}} | keys)
    )
)
def test_any_text_gives_a_design_or_a_clean_error(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_text(text, encoding="utf-8")
    with contextlib.suppress(InputError):
        assert load_design(path).candidates


@pytest.fixture(scope="module")
def editor():
    schema = spec_schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


@pytest.mark.parametrize("path", SPECS, ids=lambda path: path.stem)
def test_bundled_specs_load_and_fit_the_json_schema(editor, path):
    assert load_design(path).candidates
    editor.validate(yaml.safe_load(path.read_text(encoding="utf-8")))


@pytest.mark.parametrize(
    "fault",
    ["trainers: [bcrisp]", "trainers: [{use: som, epoch: 3}]", "trainers: [{use: som, epochs: 0}]", "sed: 1"],
)
def test_the_json_schema_refuses_what_the_loader_refuses(editor, fault):
    assert editor.is_valid(yaml.safe_load(MAP + "trainers: [{use: som, epochs: 3}]"))
    assert not editor.is_valid(yaml.safe_load(MAP + fault))
