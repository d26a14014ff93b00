"""`fnett measure`."""

import math
from importlib.util import find_spec
from pathlib import Path

import click

from fnett.cli.models import out_option
from fnett.cli.output import write
from fnett.errors import InputError
from fnett.files import write_output
from fnett.writing import rows_csv

_POSITIVE = click.FloatRange(1e-12, 1e12)


@click.command()
@click.argument(
    "paths", metavar="IMAGE_OR_FOLDER...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "--scale", metavar="MM_PER_PIXEL", type=_POSITIVE, default=1.0, help="Default: sizes are in pixels."
)
@click.option(
    "--min-area",
    metavar="AREA",
    type=_POSITIVE,
    help="Leave out smaller objects. Default: 1% of an image's largest, and at least 60 pixels.",
)
@click.option(
    "--preview",
    metavar="[FOLDER]",
    is_flag=False,
    flag_value="previews",
    type=click.Path(path_type=Path),
    help="Draw what was found, in previews/ or this folder. For one image it may be a .png file.",
)
@out_option
def measure(
    paths: tuple[Path, ...], scale: float, min_area: float | None, preview: Path | None, out: Path | None
) -> None:
    """Write CSV with the shape features of each object in photographs on a plain background.

    An object's class is the name of its image's folder.
    """
    if find_spec("skimage") is None:
        raise InputError('measuring images needs: pip install "fnett[images]"')
    if math.isnan(scale * (min_area or 1)):
        raise InputError("--scale and --min-area take numbers")
    from fnett.images.measurements import measure_images

    rows = measure_images(paths, scale, min_area, preview)
    if out is None:
        write(rows_csv(rows))
    else:
        text = rows_csv(rows)
        images = tuple({Path(row["file"]) for row in rows})
        write_output(out, text.encode("utf-8" if text.isascii() else "utf-8-sig", "replace"), images)
