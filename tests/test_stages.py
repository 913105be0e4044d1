"""The table of stages, what follows from it, and the layout that it rests on."""

import ast
import inspect
import pydoc
from pathlib import Path

import pytest

import hopmap
from hopmap.options import OptionKeywords
from hopmap.output.columns import Heading
from hopmap.stages import STAGES, TASKS, Role, columns_of, schedule
from tests.samples import gaussian

POINTS = gaussian(120, 2)
LIBRARY = Path(hopmap.__file__).parent
STAGE_PACKAGES = {stage.function.split(".")[1] for stage in STAGES.values()}


@pytest.mark.parametrize("name", TASKS)
def test_each_stage_runs_after_its_needs_and_gives_just_its_columns(name):
    order = [stage.name for stage in schedule([name])]
    assert all(order.index(need) < order.index(name) for need in STAGES[name].needs)
    result = hopmap.analyze(points=POINTS, compute=[name])
    assert result.summary[name] is not None
    assert list(result.columns) == [column.name for column in columns_of([name])]
    assert all(getattr(result, name) is values for name, values in result.columns.items())


def test_a_label_is_a_label_whatever_its_name():
    labels = {"id": range(120), "embedding_7": range(120), "radius": range(120)}
    schema = hopmap.analyze(points=POINTS, labels=labels).vertices().schema
    roles = {field.name: Heading.of(field).role for field in schema}
    assert roles["embedding_7"] == roles["label_radius"] == Role.LABEL
    assert (roles["embedding_2"], roles["radius"]) == (Role.LAYOUT, Role.DETAIL)


def test_nothing_in_the_library_imports_a_stage_but_the_stage_itself():
    for path in LIBRARY.glob("*/**/*.py"):
        others = STAGE_PACKAGES - {path.relative_to(LIBRARY).parts[0]}
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("hopmap."):
                assert node.module.split(".")[1] not in others, path


def test_keywords_overrule_an_options_object():
    options = hopmap.Options(k=5, compute=["density"])
    assert hopmap.analyze(points=POINTS, options=options).options.k == 5
    overruled = hopmap.analyze(points=POINTS, options=options, k=7).options
    assert (overruled.k, overruled.compute) == (7, ["density"])


def test_editors_and_help_show_every_option():
    assert list(OptionKeywords.__annotations__) == list(hopmap.Options.model_fields)
    assert inspect.signature(hopmap.analyze).parameters["n_components"].default == 2
    assert "Columns of the embedding" in pydoc.render_doc(hopmap.analyze)


def test_a_bad_limit_is_named(monkeypatch):
    monkeypatch.setenv("HOPMAP_MAX_K", "many")
    with pytest.raises(hopmap.HopmapError, match="HOPMAP_MAX_K is not valid"):
        hopmap.analyze(points=POINTS)
