"""A picture with the outlines that were found in it."""

import io
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

from fnett.errors import InputError
from fnett.files import write_output
from fnett.images.outlines import Objects
from fnett.images.photographs import PREVIEW_MARK, is_preview

_SIDE = 1200
_MEASURED, _LEFT_OUT = "#00c8ff", "#ff6a00"  # which colour-blind readers can tell apart too


def preview_paths(files: Sequence[Path], place: Path) -> list[Path]:
    """Where each file's preview goes. No file but an earlier preview is overwritten."""
    if place.suffix.lower() == ".png":
        if len(files) > 1:
            raise InputError(f"--preview {place} can hold only one of the {len(files)} images: name a folder")
        paths = [place]
    else:
        uses: Counter[str] = Counter()
        paths = []
        for file in files:
            uses[(name := f"{file.resolve().parent.name}-{file.stem}").casefold()] += 1
            count = uses[name.casefold()]
            paths.append(place / (f"{name}.png" if count == 1 else f"{name} ({count}).png"))
    for path in paths:
        if path.exists() and not is_preview(path):
            raise InputError(f"--preview would overwrite {path}, which is no preview: name another place")
    return paths


def write_preview(path: Path, image: Image.Image, objects: Objects) -> None:
    zoom = _SIDE / max(image.size)
    picture = _in_colour(image).resize([max(round(side * zoom), 1) for side in image.size])
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(20)
    for colour, outlines in ((_LEFT_OUT, objects.cut + objects.specks), (_MEASURED, objects.whole)):
        for outline in outlines:
            pen.line(((outline + 0.5) * zoom).ravel().tolist(), fill=colour, width=2)
    for number, outline in enumerate(objects.whole, 1):
        x, y = (outline.mean(axis=0) + 0.5) * zoom
        pen.text((x, y), str(number), "white", font, "mm", stroke_width=2, stroke_fill="black")
    notes = PngImagePlugin.PngInfo()
    for key, text in PREVIEW_MARK.items():
        notes.add_text(key, text)
    picture.save(stream := io.BytesIO(), "PNG", pnginfo=notes)
    write_output(path, stream.getvalue())


def _in_colour(image: Image.Image) -> Image.Image:
    if image.mode == "RGBa":
        return Image.alpha_composite(Image.new("RGBA", image.size, "grey"), image.convert("RGBA")).convert(
            "RGB"
        )
    if image.mode[0] in "IF":  # more than 8 bits, of which a camera may use any part
        values = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0, neginf=0)
        image = Image.fromarray(((values - values.min()) * 255 / (np.ptp(values) or 1)).astype(np.uint8))
    return image.convert("RGB")
