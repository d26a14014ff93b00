import numpy as np
import pytest
from PIL import Image, ImageFilter

from tests.pictures import drawn, known, photograph

skimage = pytest.importorskip("skimage")

from fnett.images.outlines import find_objects  # noqa: E402
from fnett.images.shapes import area_of, shape_features  # noqa: E402

SCENE = [
    ("ellipse", 70, 28, 30, (55, 60)),
    ("rectangle", 80, 36, 70, (250, 100)),
    ("ellipse", 44, 44, 0, (120, 180)),
]
COVER = sum(drawn(*shape, fine=3) for shape in SCENE)


def assert_finds(objects, shapes):
    assert len(objects.whole) == len(shapes)
    for outline, shape in zip(objects.whole, shapes, strict=True):
        found = shape_features(outline)
        expected = known(*shape[:3])
        assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("fine", [1, 3], ids=["hard edge", "soft edge"])
@pytest.mark.parametrize("angle", [0, 13, 45, 110])
@pytest.mark.parametrize(
    "shape", [("ellipse", 30, 30), ("ellipse", 100, 24), ("rectangle", 50, 50), ("rectangle", 120, 41)]
)
def test_a_drawn_shape_is_measured_within_3_percent(shape, angle, fine):
    assert_finds(find_objects(photograph(drawn(*shape, angle, fine=fine))), [shape])


@pytest.mark.parametrize("light", ["even", "ramp", "spot", "narrow spot"])
@pytest.mark.parametrize(
    ("ink", "paper"),
    [(40, 220), (230, 40), (255, 0), ((150, 90, 40), (70, 130, 50))],
    ids=["dark on light", "light on dark", "on black", "as bright in another colour"],
)
def test_the_background_may_be_light_or_dark_and_unevenly_lit(ink, paper, light):
    assert_finds(find_objects(photograph(COVER, ink, paper, light, noise=2)), SCENE)


def test_specks_and_cut_objects_are_left_out():
    specks = sum(drawn("ellipse", 6, 5, centre=(x, 20)) for x in (150, 180, 300))
    cut = drawn("ellipse", 90, 70, centre=(5, 200)) + drawn("rectangle", 60, 40, centre=(260, 221))
    objects = find_objects(photograph(COVER + specks + cut, light="ramp", noise=2))
    assert_finds(objects, SCENE)
    assert (len(objects.specks), len(objects.cut)) == (3, 2)


def test_an_object_may_fill_most_of_the_picture():
    shape = ("rectangle", 280, 200)
    assert_finds(find_objects(photograph(drawn(*shape, fine=3), light="ramp", noise=2)), [shape])


def test_a_pale_object_and_one_with_a_highlight_are_whole():
    highlight = drawn("ellipse", 26, 26, centre=SCENE[2][4]) - drawn("ellipse", 12, 12, centre=SCENE[2][4])
    assert_finds(find_objects(photograph(COVER - 0.7 * drawn(*SCENE[0], fine=3) - highlight, noise=2)), SCENE)


def test_blur_and_a_soft_shadow_do_not_change_an_area():
    shadow = Image.fromarray(np.uint8(60 * np.roll(COVER, (6, 8), (0, 1)))).filter(
        ImageFilter.GaussianBlur(4)
    )
    picture = photograph(np.maximum(COVER, np.array(shadow) / 255)).filter(ImageFilter.GaussianBlur(1.5))
    areas = [area_of(outline) for outline in find_objects(picture).whole]
    assert areas == pytest.approx([known(*shape[:3])["area"] for shape in SCENE], rel=0.03)


@pytest.mark.parametrize(("light", "noise"), [("even", 0), ("ramp", 0), ("spot", 0), ("spot", 8)])
def test_an_empty_background_has_no_objects(light, noise):
    assert find_objects(photograph(0 * COVER, light=light, noise=noise)).whole == []


@pytest.mark.parametrize("size", [(1, 1), (2, 500), (9, 9)])
@pytest.mark.parametrize("shade", [0, 255])
def test_a_tiny_picture_has_no_objects(size, shade):
    assert find_objects(Image.new("L", size, shade)).whole == []


@pytest.mark.parametrize(
    "change", [lambda c: c, lambda c: 255 - c, lambda c: c.T, lambda c: c.repeat(3, 0).repeat(3, 1)]
)
def test_the_24_coins_are_found_and_round(change):
    coins = [shape_features(o) for o in find_objects(Image.fromarray(change(skimage.data.coins()))).whole]
    assert len(coins) == 24
    assert max(coin["elongation"] for coin in coins) < 1.2
    assert min(coin["solidity"] for coin in coins) > 0.95
