"""`hopmap run`: one analysis in this process, with a progress bar, a summary and files."""

import sys
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

import hopmap
from hopmap.errors import HopmapError, InvalidInput
from hopmap.options import Options
from hopmap.output import tables
from hopmap.output.plot import draw_result
from hopmap.result import Result
from hopmap.summary import Summary

STANDARD_OUTPUT = Path("-")
PREVIEW_ROWS = 5


def run(
    file: Path,
    output: Path | None,
    edges: Path | None,
    clusters: Path | None,
    plot: Path | None,
    color: str | None,
    ids: Path | None,
    labels: Path | None,
    save: Path | None,
    onto: Path | None,
    align_to: Path | None,
    **flags: str | tuple[str, ...] | None,
) -> None:
    given = {name: value for name, value in flags.items() if value}
    lists = {name: ",".join(value) for name, value in given.items() if isinstance(value, tuple)}
    options = Options.parse(given | lists)
    parent, earlier = (hopmap.load(path) if path else None for path in (onto, align_to))
    wanted = (parent.placer.reception.settle(options) if parent else options).stages
    # A refresh may replace the result that it is aligned to, but placed rows are no result.
    taken = [path for path in (file, ids, labels, onto) if path]
    _check("--save", save, ["hopmap"], taken)
    taken += [align_to] if align_to else []
    _check("--output", output, tables.WRITERS, taken)
    _check("--edges", edges, [*tables.WRITERS, "mtx"], taken)
    _check("--clusters", clusters, tables.WRITERS, taken)
    _check("--plot", plot, ["png"], taken)
    if edges and "directed" not in wanted:
        raise InvalidInput("--edges needs the directed graph; add directed to --compute")
    if clusters and parent:
        raise InvalidInput("--clusters describes a whole analysis; leave it out with --onto")
    if clusters and "clusters" not in wanted:
        raise InvalidInput("--clusters needs the clusters; add clusters to --compute")
    if color is not None and not plot:
        raise InvalidInput("--color is for the picture; add --plot map.png")
    if plot and not {"embedding", "eigenmap"} & set(wanted):
        raise InvalidInput("--plot needs a map; add embedding to --compute")

    # The summary reports them.
    warnings.simplefilter("ignore", hopmap.HopmapWarning)
    console = Console(stderr=True)
    columns = ("{task.description:<10}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("starting", total=1)
        result = hopmap.analyze(
            file,
            ids=ids,
            labels=labels,
            onto=parent,
            align_to=earlier,
            progress=lambda stage, done: bar.update(task, description=stage, completed=done),
            options=options,
        )

    summary = "\n".join(Summary.model_validate(result.summary).in_words())
    click.echo(summary, err=STANDARD_OUTPUT in (output, edges, clusters))
    if output:
        _write(output, tables.WRITERS[_extension(output)](result.vertices()))
    elif STANDARD_OUTPUT not in (edges, clusters):
        click.echo(_preview(result))
    if edges:
        _write(edges, _edge_file(result, _extension(edges)))
    if clusters:
        _write(clusters, tables.WRITERS[_extension(clusters)](result.clusters()))
    if save:
        with _reporting(save):
            result.save(save)
    # Last, since only now can `color` be checked against the labels, and a slip must lose nothing.
    if plot:
        _write(plot, [draw_result(result, color)])


def _check(flag: str, path: Path | None, extensions: Collection[str], taken: list[Path]) -> None:
    """Refuse, before the analysis, an output that could not be written or would destroy a file."""
    if path is None:
        return
    if _extension(path) not in extensions:
        raise InvalidInput(f"{flag} {path} must end in .{' or .'.join(extensions)}")
    if not path.parent.is_dir():
        raise InvalidInput(f"{flag} {path} is in no existing folder; create {path.parent} first")
    if path.resolve() in map(Path.resolve, taken):
        raise InvalidInput(f"{flag} {path} is also an input or another output; choose a new name")
    taken.append(path)


def _extension(path: Path) -> str:
    return "csv" if path == STANDARD_OUTPUT else path.suffix.lower().removeprefix(".")


def _edge_file(result: Result, extension: str) -> Iterator[bytes]:
    if extension == "mtx":
        return tables.to_matrix_market(result.edges())
    return tables.WRITERS[extension](result.edges())


def _write(path: Path, pieces: Iterable[bytes]) -> None:
    if path == STANDARD_OUTPUT:
        sys.stdout.buffer.writelines(pieces)
        return
    with _reporting(path), path.open("wb") as file:
        file.writelines(pieces)


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HopmapError(f"{path} could not be written: {error.strerror}") from None


def _preview(result: Result) -> str:
    table = result.vertices()
    columns = []
    for name, values in table.slice(0, PREVIEW_ROWS).to_pydict().items():
        cells = [_cell(value) for value in (name, *values)]
        columns.append([cell.rjust(max(map(len, cells))) for cell in cells])
    rows = ["  ".join(row) for row in zip(*columns, strict=True)]
    return "\n".join(["", *rows, f"-o OUT.csv writes all {len(table):,} rows."])


def _cell(value: Any) -> str:
    text = "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
    # Control characters in an id must not reach the terminal.
    return text if text.isprintable() else repr(text)
