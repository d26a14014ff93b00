import pytest

from fnett.errors import InputError
from tests.tables import csv_text, measured, read

LEGACY = [
    ("cp1252", "T (°C)"),
    ("cp1252", "año"),
    ("cp1252", "área,presión"),
    ("cp1252", "coração"),
    ("cp1252", "Größe,Höhe,Preis €"),
    ("gbk", "温度,压力"),
    ("gbk", "面积,周长,种类"),
    ("big5", "溫度,壓力"),
    ("cp949", "온도,압력"),
    ("cp932", "データ,長さ"),
    ("cp1251", "температура,вид"),
    ("cp1250", "délka,šířka"),
    ("cp1258", "lươ\u0323ng"),
]
UNICODE = [(code, name) for code in ("utf-8", "utf-8-sig", "utf-16") for name in ("é", "赤拟谷盗", "abc")]


@pytest.mark.parametrize("rows", [2, 200])
@pytest.mark.parametrize(("encoding", "header"), LEGACY + UNICODE)
def test_a_header_is_read_as_it_was_saved(encoding, header, rows):
    names = [*header.split(","), "y"]
    text = csv_text([names, *([row[0]] * len(names) for row in measured(rows))])
    table = read(text.encode(encoding), ["y"])
    assert [table.position(name) for name in names] == list(range(len(names)))


def test_a_word_at_the_end_of_a_long_file_counts():
    text = "x,y\n" + "1.25,a\n" * 50_000 + "2.5,pequeño\n"
    assert read(text.encode("cp1252")).texts("y")[-1] == "pequeño"


def test_a_wrong_guess_points_to_the_setting_that_mends_it():
    content = "x,低\n1,2\n3,4\n".encode("gbk")
    with pytest.raises(InputError, match=r"(?s)no column '低'.*data\.encoding"):
        read(content, ["低"]).numbers(["低"])
    assert read(content, ["低"], encoding="gbk").numbers(["低"]).ravel().tolist() == [2, 4]


def test_utf_16_with_no_mark_is_refused_until_it_is_named():
    content = "x,y\n1,año\n".encode("utf-16-le")
    with pytest.raises(InputError, match=r"data\.encoding.*utf-16-le"):
        read(content)
    assert read(content, encoding="utf-16-le").texts("y").tolist() == ["año"]


@pytest.mark.parametrize("encoding", ["klingon", "rot13", "hex", "zlib", "\0"])
def test_an_unknown_encoding_is_named(encoding):
    with pytest.raises(InputError, match="no known encoding"):
        read("x,y\n1,año\n", encoding=encoding)


def test_bytes_that_the_named_encoding_lacks_are_placed():
    with pytest.raises(InputError, match="line 3: this is not text in utf-8"):
        read("x,y\n1,a\n2,año\n".encode("cp1252"), encoding="utf-8")
