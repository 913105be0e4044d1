"""A result as a notebook shows it."""

from base64 import b64encode
from html import escape
from io import BytesIO

import numpy as np
from PIL import Image

from hopmap.output.plot import draw_result
from hopmap.result import Result
from hopmap.summary import Summary


def picture(result: Result, color: str | None) -> Image.Image:
    return Image.open(BytesIO(draw_result(result, color)))


def as_html(result: Result) -> str:
    """The summary and the map. It needs no script, so it survives export and sanitising."""
    lines = "\n".join(Summary.model_validate(result.summary).in_words())
    html = f'<pre style="white-space: pre-wrap">{escape(lines)}</pre>'
    layout = result.eigenmap if result.embedding is None else result.embedding
    if layout is None or np.isnan(layout).all():
        return html
    source = f"data:image/png;base64,{b64encode(draw_result(result)).decode()}"
    return f'{html}<img alt="The map of the result" width="640" src="{source}">'
