"""The form for a job. It has a field for every option, under a title that people would use."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from hopmap.options import Options
from hopmap_worker.queue.submission import Submission

PROMINENT = ("kind", "k", "distances", "label_columns", "compare")

# name: (title, what stands in an empty field)
_WORDING = {
    "kind": ("The file holds", "Automatic"),
    "k": ("Neighbours, k", "Automatic"),
    "distances": ("Distances", "Automatic"),
    "label_columns": ("Label columns", "None"),
    "compare": ("Compare groups", "A two-valued label"),
    "name": ("Name of the job", "That of the file"),
    "tags": ("Tags", "Such as shop,nightly"),
    "align_to": ("Hold to the map of", "No other job"),
    "onto": ("Place on the map of", "No other job"),
    "keep_input": ("Keep the input", ""),
    "metric": ("Compare points by", "Euclidean"),
    "embedding_method": ("Map", "Automatic"),
    "n_components": ("Columns of the map", "2"),
    "resolution": ("Cluster resolution", "1"),
    "sweep": ("Eigenmaps at k", "Such as 15,30,50"),
    "image_shape": ("Points are images of", "Such as 8x8"),
    "key": ("Array to read", "Such as obsm/X_pca"),
    "distance_key": ("Distances are in", "Automatic"),
    "id_column": ("Id column", "Automatic"),
    "delimiter": ("Delimiter", "Automatic"),
    "source_column": ("Source column", "Automatic"),
    "target_column": ("Target column", "Automatic"),
    "compute": ("Results", "Such as density,embedding"),
    "dimension": ("Known dimension", "Estimated"),
}
_INITIAL = {"compute": "all"}
_CHOICES = {
    "kind=neighbors": "Neighbour lists",
    "kind=edges": "An edge list",
    "kind=adjacency": "An adjacency matrix",
    "distances=cosine": "1 − cosine",
    "distances=similarity": "Cosine similarity",
    "distances=rank": "Only their order",
    "distances=ignore": "Ignore them",
    "metric=haversine": "Longitude, latitude",
    "embedding_method=tsne": "t-SNE",
    "embedding_method=mds": "MDS",
}


@dataclass(frozen=True)
class FormField:
    name: str
    title: str
    hint: str
    help: str
    initial: str
    default: Any
    choices: dict[str, str]
    """The title of each value but the default. Empty if the field takes text."""
    names_job: bool


@cache
def fields() -> dict[str, FormField]:
    options, own = (model.model_json_schema()["properties"] for model in (Options, Submission))
    return {name: _field(name, (options | own)[name]) for name in (*_WORDING, *options)}


def _field(name: str, schema: dict[str, Any]) -> FormField:
    default = schema.get("default")
    hint = "Automatic" if default in (None, "auto") else str(default).capitalize()
    title, hint = _WORDING.get(name, (name.replace("_", " ").capitalize(), hint))
    values = [value for part in schema.get("anyOf", [schema]) for value in part.get("enum", ())]
    choices = {v: _CHOICES.get(f"{name}={v}", v.capitalize()) for v in values if v != default}
    return FormField(
        name=name,
        title=title,
        hint=hint,
        help=schema.get("description", ""),
        initial=_INITIAL.get(name, ""),
        default=default,
        choices=choices,
        names_job=name in ("align_to", "onto"),
    )
