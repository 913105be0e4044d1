"""The inputs that ship with hopmap, for the demo and the viewer. CREDITS.md gives their sources."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent


@dataclass(frozen=True, kw_only=True)
class Example:
    title: str
    description: str
    credit: str
    path: Path
    """A file to upload as it is."""
    options: dict[str, Any]
    """The options to send with it."""


EXAMPLES = {
    "zipcodes": Example(
        title="ZIP code lists",
        description="10,000 ZIP codes each name their 20 nearest. There are no coordinates and "
        "no distances, yet the country comes back.",
        credit="GeoNames, CC BY 4.0",
        path=_FOLDER / "zipcodes.csv.gz",
        options={"compute": ["all"], "label_columns": ["state"]},
    ),
    "digits": Example(
        title="Handwritten digits",
        description="1,797 images of 8 × 8 pixels. See who resembles whom, and how the eigenmap "
        "shifts as k goes from 15 to 100.",
        credit="Alpaydin and Kaynak, UCI, CC BY 4.0",
        path=_FOLDER / "digits.csv.gz",
        options={
            "compute": ["all"],
            "label_columns": ["digit"],
            "image_shape": "8x8",
            "sweep": [15, 20, 30, 35, 50, 100],
        },
    ),
}
