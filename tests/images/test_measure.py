from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from fnett.images import photographs
from tests.conftest import read_output
from tests.pictures import drawn, known, photograph

pytest.importorskip("skimage")

COVER = drawn("ellipse", 90, 40, 20, fine=3)
AREA = known("ellipse", 90, 40)["area"]


def save(path, image=None, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    (image or photograph(COVER)).save(path, **options)


def test_folders_give_classes_and_the_scale_gives_sizes(fnett):
    save("all/weevil/b.JPG")
    save("all/=mite/a.png", photograph(COVER + drawn("ellipse", 30, 30, centre=(40, 200))))
    save("all/.trash/c.png")
    Path("all/notes.txt").write_text("no image")
    pixels, scaled = (read_output(fnett("measure", "all", *more)) for more in ([], ["--scale", 0.5]))
    assert pixels["class"].tolist() == ["'=mite", "'=mite", "weevil"]
    assert pixels["file"].tolist() == ["all/=mite/a.png", "all/=mite/a.png", "all/weevil/b.JPG"]
    ratios = (scaled.select_dtypes("number") / pixels.select_dtypes("number")).mean().round(4)
    assert ratios[["area", "perimeter", "length", "complexity"]].tolist() == [0.25, 0.5, 0.5, 1]
    assert len(read_output(fnett("measure", "all", "--scale", 0.5, "--min-area", 200))) == 2


def transparent():
    return Image.merge("LA", [Image.new("L", (320, 240)), Image.fromarray(np.uint8(255 * COVER))])


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("deep.tif", lambda: Image.fromarray(np.uint16(4000 - 3000 * COVER))),
        ("float.tif", lambda: Image.fromarray(np.float32(COVER))),
        ("bits.png", lambda: Image.fromarray(COVER > 0.5)),
        ("palette.gif", lambda: photograph(COVER, (90, 60, 20), (250, 250, 240))),
        ("cmyk.jpg", lambda: photograph(COVER).convert("CMYK")),
        ("cut-out.png", transparent),
    ],
)
def test_any_kind_of_pixel_is_measured_and_drawn(fnett, name, make):
    save(name, make())
    found = read_output(fnett("measure", name, "--preview", "seen.png"))
    assert found["area"].tolist() == pytest.approx([AREA], rel=0.03)
    with Image.open("seen.png") as preview:
        rows, columns = np.nonzero((np.array(preview) == (0, 200, 255)).all(axis=2))
    assert np.array([columns.mean(), rows.mean()]) * 320 / 1200 == pytest.approx([160, 120], abs=1)


def test_previews_are_not_measured_and_overwrite_only_previews(fnett):
    save("a/x.png")
    save("a/x.bmp")
    for _ in range(2):
        assert len(read_output(fnett("measure", ".", "--preview"))) == 2
    assert sorted(path.name for path in Path("previews").iterdir()) == ["a-x (2).png", "a-x.png"]
    before = Path("a/x.png").read_bytes()
    for option in ("--preview", "--out"):
        assert "would overwrite" in fnett("measure", "a/x.png", option, "a/x.png", status=2).stderr
    assert Path("a/x.png").read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [(lambda _: b"words", "is not a readable image"), (lambda whole: whole[:200], "cannot read")],
)
def test_an_unreadable_image_is_named_and_nothing_is_written(fnett, damage, message):
    save("a/good.png")
    Path("a/wrong.png").write_bytes(damage(Path("a/good.png").read_bytes()))
    result = fnett("measure", "a", status=2)
    assert "wrong.png" in result.stderr and message in result.stderr and not result.stdout


@pytest.mark.parametrize("limit", [(photographs, "MOST_PIXELS"), (Image, "MAX_IMAGE_PIXELS")])
def test_a_huge_image_is_named_and_refused(fnett, monkeypatch, limit):
    save("huge.png")
    monkeypatch.setattr(*limit, 1000)
    assert "huge.png has more than the limit" in fnett("measure", "huge.png", status=2).stderr


def test_nothing_to_measure_is_an_error(fnett):
    Path("none").mkdir()
    save("blank.png", photograph(0 * COVER))
    assert "holds no images" in fnett("measure", "none", status=2).stderr
    assert "cannot read absent.png" in fnett("measure", "absent.png", status=2).stderr
    assert "blank.png has no whole object" in fnett("measure", "blank.png", status=2).stderr
