import pytest

import fnett as api
from fnett.errors import InputError
from fnett.experiment import registry
from tests import samples
from tests.c_export import assert_c_matches


def default_model(task, folder):
    api.run(samples.write(folder, task), out=folder / "out", jobs=1)
    return api.load(folder / "out")


@pytest.mark.parametrize("task", [task for task in registry.TASKS if task != "decode"])
def test_the_default_of_each_task_exports(task, tmp_path):
    saved = default_model(task, tmp_path).saved
    assert_c_matches(saved.task, saved.model, samples.table(task))


def test_a_decoder_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot be exported as C"):
        default_model("decode", tmp_path).export("c")
