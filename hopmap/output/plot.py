"""The map as a PNG, coloured by a column of the vertex table.

Every job with a map draws one, and the API draws more on request. So dots are summed straight into
pixels, from a sample of bounded size, and no font cache or other file is needed.
"""

from io import BytesIO
from typing import Any

import numpy as np
import pyarrow as pa
from PIL import Image, ImageDraw, ImageFont

from hopmap.errors import InvalidInput
from hopmap.graph.strays import Bulk
from hopmap.output.coloring import Classes, Scale, coloring
from hopmap.output.columns import Heading
from hopmap.result import Result
from hopmap.stages import Role

WIDTH, MARGIN, FOOTER = 1280, 48, 64
MAP_HEIGHTS = (160, 880)
BACKGROUND, TEXT, MUTED, UNKNOWN, BACKDROP = "#0e1118", "#e8ebf2", "#9aa3b5", "#6b7385", "#2a3040"
MOST_DOTS = 200_000

_LEGEND_COLUMNS, _LEGEND_LINE = 5, 26
_MOST_NAMES = 40
_TILE = 32
_FARTHEST = 8
"""Dots more than this many times as far out as nearly all others are drawn on the border."""


def draw_result(result: Result, color: str | None = None) -> bytes:
    """Rows that were placed are drawn over the map that they were placed on."""
    backdrop = result.parent.layout if result.parent else None
    return draw(result.vertices(), result.summary, color, backdrop=backdrop)


def draw(
    vertices: pa.Table,
    summary: dict[str, Any],
    color: str | None = None,
    *,
    backdrop: np.ndarray | None = None,
) -> bytes:
    """The first two columns of the embedding, or else of the eigenmap, to scale.

    `color` names a column. By default it is the density, or where there is none the in-degree.
    `backdrop` is another layout on the same map, to draw faintly behind.
    """
    source, axes = _axes(vertices)
    color = _checked(vertices, color)
    own = _own(vertices, "cluster")
    wanted = dict.fromkeys([*axes[:2], color, *own])
    table = vertices.select(list(wanted)).take(_sample(len(vertices)))
    layout = np.column_stack([table[axis].to_numpy() for axis in axes[:2]])
    table, layout = table.filter(placed := np.isfinite(layout).all(axis=1)), layout[placed]
    behind = layout[:0] if backdrop is None else backdrop[_sample(len(backdrop)), :2]
    if not len(layout) + len(behind):
        raise InvalidInput("there is nothing to plot: no row has a place on the map")
    positions, height, outside = _to_pixels(np.r_[behind, layout])
    # Dots share the area that they occupy, which on a map with wide gaps is small.
    occupied = len(np.unique(positions // _TILE @ np.array([1, WIDTH])))
    radius = float(np.clip(0.22 * _TILE * np.sqrt(occupied / len(positions)), 0.5, 6))
    behind, positions = np.split(positions, [len(behind)])

    colors = coloring(table.field(color), table[color])
    clusters = summary["clusters"]["largest"] if summary.get("clusters") and own else []
    names = {str(cluster["cluster"]): _name(cluster) for cluster in clusters}
    entries = _legend_entries(colors, names if color in own else {})
    legend_height = -(-len(entries) // _LEGEND_COLUMNS) * _LEGEND_LINE
    picture = Image.new("RGB", (WIDTH, height + legend_height + FOOTER), BACKGROUND)
    known = ~np.isnan(colors.shades)
    for plain, dots in ((BACKDROP, behind), (UNKNOWN, positions[~known])):
        if len(dots):
            picture.paste(plain, mask=_splat(dots, np.zeros(len(dots)), radius, picture.size)[1])
    blend = isinstance(colors, Scale)
    shades, cover = _splat(positions[known], colors.shades[known], radius, picture.size, blend)
    shades.putpalette(colors.colors.tobytes())
    picture.paste(shades, mask=cover)

    if len(clusters) > 1:
        _write_names(picture, positions, table["cluster"].to_numpy(), names)
    _write_legend(picture, height, entries, colors.colors)
    _write_footer(picture, _caption(summary, len(vertices), source, len(axes), outside), colors)
    png = BytesIO()
    picture.save(png, "PNG", compress_level=1)
    return png.getvalue()


def _own(vertices: pa.Table, source: str) -> list[str]:
    """The fields of one result, unless they are all null. A label may have the same name."""
    return [
        field.name
        for field, column in zip(vertices.schema, vertices.columns, strict=True)
        if (heading := Heading.of(field)).source == source
        and heading.role is not Role.LABEL
        and column.null_count < len(column)
    ]


def _axes(vertices: pa.Table) -> tuple[str, list[str]]:
    for source in ("embedding", "eigenmap"):
        # Those of a sweep have their k before the axis.
        if axes := [name for name in _own(vertices, source) if name.count("_") == 1]:
            return source, axes
    raise InvalidInput("there is no map to plot; add embedding or eigenmap to compute")


def _checked(vertices: pa.Table, color: str | None) -> str:
    if color is None:
        return next(iter(_own(vertices, "log_density") + _own(vertices, "in_degree")), "id")
    if color not in vertices.column_names:
        known = ", ".join(_shown(name) for name in vertices.column_names[1:40])
        raise InvalidInput(f"there is no column {color!r:.60} to colour by; there are {known}")
    return color


def _sample(n: int) -> np.ndarray:
    """Rows in random order, so that no class is drawn over another for coming later."""
    return np.random.default_rng(0).choice(n, min(n, MOST_DOTS), replace=False)


def _to_pixels(layout: np.ndarray) -> tuple[np.ndarray, int, int]:
    """Each dot's pixel, both axes on one scale; the map's height; and how many lie outside."""
    bulk = Bulk.of(layout)
    layout = layout - bulk.center
    away = np.abs(layout).max(axis=1)
    framed = away <= min(bulk.reach, _FARTHEST * np.quantile(away, 0.99) or np.inf)
    x = layout[:, 0]
    if layout.shape[1] > 1:
        y = -layout[:, 1]
    else:  # A band shows crowding, which a line would hide.
        y = np.random.default_rng(0).random(len(x)) * np.ptp(x[framed]) / 10
    room = (WIDTH - 2 * MARGIN, MAP_HEIGHTS[1] - 2 * MARGIN)
    unit = max(float(np.ptp(x[framed])) / room[0], float(np.ptp(y[framed])) / room[1]) or 1
    height = max(round(np.ptp(y[framed]) / unit) + 2 * MARGIN, MAP_HEIGHTS[0])
    centered = [
        ((axis - (axis[framed].min() + axis[framed].max()) / 2) / unit + length / 2).clip(
            MARGIN / 4, length - MARGIN / 4
        )
        for axis, length in ((x, WIDTH), (y, height))
    ]
    return np.column_stack(centered).astype(np.float32), height, int(np.sum(~framed))


def _splat(
    positions: np.ndarray,
    shades: np.ndarray,
    radius: float,
    size: tuple[int, int],
    blend: bool = True,
) -> tuple[Image.Image, Image.Image]:
    """The shade and the opacity of smooth discs. Overlaps `blend`, or the nearest centre wins."""
    width, height = size
    corners = np.floor(positions).astype(np.int32)
    (left, top), (within_x, within_y) = corners.T, (positions - corners.astype(np.float32)).T
    origins = top * width + left
    shades = shades.astype(np.float32)
    cover, total = np.zeros((2, width * height), np.float32)
    reach = int(np.ceil(radius + 0.5))
    offsets = np.array(list(np.ndindex(2 * reach, 2 * reach))) + 1 - reach
    for down, right in sorted(offsets.tolist(), key=lambda offset: -np.hypot(*offset)):
        distance = np.sqrt((right - within_x) ** 2 + (down - within_y) ** 2)
        weight = np.clip(radius + 0.5 - distance, 0, 1)
        pixels = origins + (down * width + right)
        np.add.at(cover, pixels, weight)
        if blend:
            np.add.at(total, pixels, weight * shades)
        else:
            total[pixels[weight > 0]] = shades[weight > 0]
    shade = total / np.maximum(cover, 1e-6) if blend else total
    opacity = np.minimum(cover, 1) * 255
    planes = np.array([shade, opacity], np.uint8).reshape(2, height, width)
    return Image.fromarray(planes[0]), Image.fromarray(planes[1])


def _shown(text: str, most: int = 24) -> str:
    """Users' text on one line of bounded length."""
    line = "".join(char if char.isprintable() else " " for char in text[: most + 1])
    return line if len(line) <= most else f"{line[: most - 3]}..."


def _name(cluster: dict[str, Any]) -> str:
    """Its number, and its name or else its densest member's id."""
    typical = [] if cluster["name"] is None else [cluster["name"]]
    # A row's number would say nothing.
    typical += [name for name in cluster["exemplars"] if not name.isdigit()]
    return ": ".join([str(cluster["cluster"]), *map(_shown, typical[:1])])


def _write_names(
    picture: Image.Image, positions: np.ndarray, member_of: np.ndarray, names: dict[str, str]
) -> None:
    """Name each cluster at its middle, largest first, where that covers no other name."""
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(15)
    taken = np.empty((0, 4))
    for number, text in list(names.items())[:_MOST_NAMES]:
        if not len(dots := positions[member_of == int(number)]):
            continue
        x, y = np.median(dots, axis=0).tolist()
        # A name would hide a small cluster, so there it stands above.
        top = float(np.quantile(dots[:, 1], 0.03))
        y = max(top - 12, 10) if y - top < 40 else y
        half = pen.textlength(text, font) / 2 + 2
        x = min(max(x, half), WIDTH - half)
        box = np.array([x - half, y - 9, x + half, y + 9])
        if not ((taken[:, :2] < box[2:]) & (taken[:, 2:] > box[:2])).all(axis=1).any():
            pen.text((x, y), text, TEXT, font, "mm", stroke_width=2, stroke_fill=BACKGROUND)
            taken = np.r_[taken, [box]]


def _legend_entries(colors: Scale | Classes, names: dict[str, str]) -> list[str]:
    if isinstance(colors, Scale):
        return []
    return [_shown(names.get(value, value)) for value in colors.values]


def _write_legend(picture: Image.Image, top: int, entries: list[str], colors: np.ndarray) -> None:
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(16)
    for place, (text, color) in enumerate(zip(entries, colors.tolist(), strict=False)):
        line, column = divmod(place, _LEGEND_COLUMNS)
        x = MARGIN + column * (WIDTH - 2 * MARGIN) // _LEGEND_COLUMNS
        y = top + line * _LEGEND_LINE + _LEGEND_LINE // 2
        pen.rounded_rectangle((x, y - 6, x + 12, y + 6), 3, tuple(color))
        pen.text((x + 20, y), text, TEXT, font, "lm")


def _caption(summary: dict[str, Any], rows: int, source: str, columns: int, outside: int) -> str:
    parts = [f"{rows:,} vertices" if rows <= MOST_DOTS else f"{MOST_DOTS:,} of {rows:,} vertices"]
    if k := summary["input"]["k"]:
        parts.append(f"k = {k}")
    if source == "eigenmap":
        parts.append("Laplacian eigenmap")
    elif embedding := summary["embedding"]:
        # Rounded down, so that 100% means all.
        kept = np.floor(1000 * embedding["recall"]) / 10
        parts.append(f"{embedding['method']}, {kept:g}% of neighbours kept")
    if columns > 2:
        parts.append(f"2 of {columns} columns")
    if outside:
        parts.append(f"{outside:,} far outside")
    return "  ·  ".join(parts)


def _write_footer(picture: Image.Image, caption: str, colors: Scale | Classes) -> None:
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(17)
    middle, right, title = picture.height - FOOTER * 2 // 3, WIDTH - MARGIN, _shown(colors.title)
    pen.text((MARGIN, middle), caption, TEXT, font, "lm")
    if isinstance(colors, Classes):
        if colors.count > len(colors.values):
            title += f": the commonest {len(colors.values)} of {colors.count:,}; colours repeat"
        pen.text((right, middle), title, MUTED, font, "rm")
        return
    pen.text((right, middle), colors.ends[1], MUTED, font, "rm")
    bar = Image.fromarray(colors.colors[None]).resize((200, 10))
    left = right - round(pen.textlength(colors.ends[1], font)) - 12 - bar.width
    picture.paste(bar, (left, middle - bar.height // 2))
    pen.text((left - 12, middle), colors.ends[0], MUTED, font, "rm")
    pen.text((left + bar.width // 2, middle + 22), title, MUTED, font, "mm")
