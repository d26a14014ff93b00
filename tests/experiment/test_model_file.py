import io
import json
import zipfile

import numpy as np
import pytest

import fnett as api
from fnett.errors import InputError
from fnett.experiment import model_file
from tests import samples


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    api.run(samples.write(folder, "cluster", trainers=["som"]), out=folder)
    return next(folder.rglob("model.npz")).read_bytes()


def repacked(whole, header=None, **changes):
    arrays = dict(np.load(io.BytesIO(whole), allow_pickle=False))
    text = json.dumps(json.loads(arrays["header"].tobytes()) | (header or {}))
    stream = io.BytesIO()
    np.savez(stream, **arrays | {"header": np.frombuffer(text.encode(), np.uint8)} | changes)
    return stream.getvalue()


def foreign(_whole):
    stream = io.BytesIO()
    np.savez(stream, weights=np.ones(3))
    return stream.getvalue()


def one_bit_changed(whole):
    member = zipfile.ZipFile(io.BytesIO(whole)).read("array0.npy")
    return whole.replace(member, member[:-1] + bytes([member[-1] ^ 1]))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda whole: whole[: len(whole) // 2], "is damaged"),
        (lambda whole: b"", "is damaged"),
        (one_bit_changed, "is damaged"),
        (lambda whole: repacked(whole, array0=np.ones(7), array1=np.ones(7)), "is damaged"),
        (lambda whole: repacked(whole, array0=np.array([{}], dtype=object)), "is damaged"),
        (lambda whole: b"x,y\n1,2\n", "is not a fnett model"),
        (foreign, "is not a fnett model"),
        (lambda whole: repacked(whole, {"format": 99}), "format 99, from a newer fnett"),
    ],
)
def test_a_file_that_is_no_good_model_is_named_as_such(whole, tmp_path, spoil, message):
    (tmp_path / "model.npz").write_bytes(repacked(whole))
    assert api.load(tmp_path).inputs == ("x", "z")
    (tmp_path / "model.npz").write_bytes(spoil(whole))
    with pytest.raises(InputError, match=rf"model\.npz.*{message}"):
        api.load(tmp_path)


def test_a_model_past_the_size_limit_is_refused(whole, tmp_path, monkeypatch):
    monkeypatch.setattr(model_file, "MOST_MODEL_BYTES", 1000)
    (tmp_path / "model.npz").write_bytes(whole)
    with pytest.raises(InputError, match="more than the limit"):
        api.load(tmp_path)
