"""The embedding as a PNG, coloured by density.

Every job with an embedding draws one, so dots are summed straight into pixels: the cost hardly
depends on the number of vertices, and no font cache or other file is needed.
"""

from io import BytesIO

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from hopmap.errors import InvalidInput
from hopmap.result import Result

WIDTH, MARGIN, FOOTER = 1280, 48, 64
MAP_HEIGHTS = (160, 880)
BACKGROUND, TEXT, MUTED, UNKNOWN = "#0e1118", "#e8ebf2", "#9aa3b5", "#6b7385"
LEAST_SPAN = 0.5
"""The ramp covers at least this much log density, so that an even density looks even."""

# After the plasma scale, with its low end lifted off the background. Lightness rises all along
# it, so it keeps its order for colour-blind eyes and in grey.
_STOPS = ["#4636c9", "#7d2fc0", "#b02fa0", "#d44a7c", "#e96c5c", "#f89441", "#fdc328", "#f0f921"]
_RAMP = np.column_stack(
    [
        np.interp(np.linspace(0, 1, 256), np.linspace(0, 1, len(_STOPS)), channel)
        for channel in zip(*map(ImageColor.getrgb, _STOPS), strict=True)
    ]
).astype(np.uint8)


def draw(result: Result) -> bytes:
    """The first two columns of the embedding, or else of the eigenmap, to scale.

    Where there is no density, the colour is the in-degree.
    """
    layout = result.eigenmap if result.embedding is None else result.embedding
    if layout is None:
        raise InvalidInput("there is no map to plot; add embedding or eigenmap to compute")
    positions, height = _to_pixels(layout)
    if result.log_density is not None and np.isfinite(result.log_density).any():
        values, ends = result.log_density, ("sparse", "dense")
    else:
        values, ends = result.columns["in_degree"], ("listed by few", "listed by many")

    known = np.isfinite(values)
    shades = _to_shades(values[known])
    radius = float(np.clip(0.2 * np.sqrt(WIDTH * height / len(values)), 0.5, 6))
    picture = Image.new("RGB", (WIDTH, height + FOOTER), BACKGROUND)
    if not known.all():
        _, cover = _splat(positions[~known], np.zeros((~known).sum()), radius, picture.size)
        picture.paste(UNKNOWN, mask=cover)
    colors, cover = _splat(positions[known], shades, radius, picture.size)
    picture.paste(colors, mask=cover)
    _write_footer(picture, _caption(result), ends)

    png = BytesIO()
    picture.save(png, "PNG", compress_level=1)
    return png.getvalue()


def _to_pixels(layout: np.ndarray) -> tuple[np.ndarray, int]:
    """Each vertex's pixel, with both axes on one scale, and the height that the map needs."""
    x = layout[:, 0]
    if layout.shape[1] > 1:
        y = -layout[:, 1]
    else:  # A band shows crowding, which a line would hide.
        y = np.random.default_rng(0).random(len(x)) * np.ptp(x) / 10
    room = (WIDTH - 2 * MARGIN, MAP_HEIGHTS[1] - 2 * MARGIN)
    unit = max(float(np.ptp(x)) / room[0], float(np.ptp(y)) / room[1]) or 1
    height = max(round(np.ptp(y) / unit) + 2 * MARGIN, MAP_HEIGHTS[0])
    centered = [
        (axis - (axis.min() + axis.max()) / 2) / unit + length / 2
        for axis, length in ((x, WIDTH), (y, height))
    ]
    return np.column_stack(centered).astype(np.float32), height


def _to_shades(values: np.ndarray) -> np.ndarray:
    """Positions on the ramp. A few extreme values would otherwise take most of it."""
    low, high = np.percentile(values, [1, 99])
    span = max(high - low, LEAST_SPAN)
    return np.clip(0.5 + (values - (low + high) / 2) / span, 0, 1) * 255


def _splat(
    positions: np.ndarray, shades: np.ndarray, radius: float, size: tuple[int, int]
) -> tuple[Image.Image, Image.Image]:
    """The colour and the opacity of smooth discs. Overlaps take the mean, so order is no matter."""
    width, height = size
    corners = np.floor(positions).astype(np.int32)
    (left, top), (within_x, within_y) = corners.T, (positions - corners.astype(np.float32)).T
    origins = top * width + left
    shades = shades.astype(np.float32)
    cover, total = np.zeros((2, width * height), np.float32)
    reach = int(np.ceil(radius + 0.5))
    for down, right in np.ndindex(2 * reach, 2 * reach):
        down, right = down + 1 - reach, right + 1 - reach
        distance = np.sqrt((right - within_x) ** 2 + (down - within_y) ** 2)
        weight = np.clip(radius + 0.5 - distance, 0, 1)
        pixels = origins + (down * width + right)
        np.add.at(cover, pixels, weight)
        np.add.at(total, pixels, weight * shades)

    mean = total / np.maximum(cover, 1e-6)
    colors = Image.fromarray(mean.astype(np.uint8).reshape(height, width))
    colors.putpalette(_RAMP.tobytes())
    opacity = (np.minimum(cover, 1) * 255).astype(np.uint8)
    return colors, Image.fromarray(opacity.reshape(height, width))


def _caption(result: Result) -> str:
    graph = result.summary["input"]
    parts = [f"{graph['vertices']:,} vertices"]
    if graph["k"]:
        parts.append(f"k = {graph['k']}")
    if result.embedding is None:
        parts.append("Laplacian eigenmap")
    else:
        embedding = result.summary["embedding"]
        kept = np.floor(1000 * embedding["recall"]) / 10  # Rounded down, so that 100% means all.
        parts.append(f"{embedding['method']}, {kept:g}% of neighbours kept")
    if result.options.n_components > 2:
        parts.append(f"2 of {result.options.n_components} columns")
    return "  ·  ".join(parts)


def _write_footer(picture: Image.Image, caption: str, ends: tuple[str, str]) -> None:
    pen = ImageDraw.Draw(picture)
    font = ImageFont.load_default(18)
    middle = picture.height - FOOTER * 2 // 3
    pen.text((MARGIN, middle), caption, TEXT, font, "lm")
    pen.text((WIDTH - MARGIN, middle), ends[1], MUTED, font, "rm")
    bar = Image.fromarray(_RAMP[None]).resize((200, 10))
    left = WIDTH - MARGIN - round(pen.textlength(ends[1], font)) - 12 - bar.width
    picture.paste(bar, (left, middle - bar.height // 2))
    pen.text((left - 12, middle), ends[0], MUTED, font, "rm")
