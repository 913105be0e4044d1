"""What the name of a column hints at. A name only breaks a tie that the data leave."""

import re
from collections.abc import Sequence
from typing import Literal

from hopmap.errors import InvalidInput, listed, shown

Role = Literal["value", "target", "source", "id", "label", "coordinate"]

_ANY_WORD: dict[Role, str] = {
    "value": "rank score scores dist dists distance distances weight weights sim similarity "
    "similarities value count",
    "target": "target targets tgt dst dest destination to neighbor neighbors neighbour neighbours "
    "nbr nn knn related similar recommended recommendation recommendations rec match candidate",
    "source": "source src from query origin anchor",
}
_LAST_WORD: dict[Role, str] = {
    "id": "id ids uuid pk key name names sku isbn asin barcode barcodes cell node vertex item "
    "product sample word zip zipcode",
    "label": "label labels class cluster category group type digit leiden louvain",
    "coordinate": "x y z lon lng long longitude lat latitude",
    "value": "position pos order slot",
}
# What pandas, R, Spark, Polars and DuckDB call a column that was given no name.
AUTOMATIC = re.compile(r"(v|x|f|_c|col_?|column_?|field_?|unnamed: )?\d+", re.IGNORECASE)
ROW_NAMES = re.compile(r"|unnamed: 0(\.\d+)?|\.\.\.1|index|row\.?names|__index_level_0__", re.I)


def automatic_name(position: int) -> str:
    return f"column_{position + 1}"


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def role_of(name: str) -> Role | None:
    words = words_of(name)
    for role, known in _ANY_WORD.items():
        if not set(words).isdisjoint(known.split()):
            return role
    for role, known in _LAST_WORD.items():
        if words and words[-1] in known.split():
            return role
    return None


def says_only(name: str) -> Role | None:
    """The role of a name that speaks of nothing else: `to_id` has one, but not `days_to_ship`."""
    roles = {role_of(word) or role_of(word.removesuffix("s")) for word in words_of(name)} - {"id"}
    return roles.pop() if len(roles) == 1 else None


def family(name: str) -> str:
    """What `dist_1`, `dist_2` and so on have in common."""
    return re.sub(r"(?<![\W_])[\W_]*+\d+", "", name).casefold()


def natural_order(name: str) -> str:
    """A key by which part 2 sorts before part 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def matching(name: str, names: Sequence[str]) -> str | None:
    """The one of `names` that is meant. Letter case and the start of a path may be left out."""
    if name in names:
        return name
    paths = [f".{path.strip('/').replace('/', '.').casefold()}" for path in (name, *names)]
    for matches in (str.__eq__, str.endswith):
        found = [n for n, path in zip(names, paths[1:], strict=True) if matches(path, paths[0])]
        if len(found) == 1:
            return found[0]
    return None


def find_name(name: str, names: Sequence[str], option: str) -> str:
    if (found := matching(name, names)) is None:
        choices = listed(names, 30)
        raise InvalidInput(f"{option}={shown(name)} is not in the input; choose from {choices}")
    return found
