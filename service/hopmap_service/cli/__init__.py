"""The `hopmap` command. Each subcommand imports what it needs, so that `--help` is instant."""

import atexit
import gc
from functools import cached_property
from pathlib import Path
from typing import Any

import click

from hopmap.errors import HopmapError, InvalidInput

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InvalidInput as error:
            raise click.UsageError(str(error)) from None
        except HopmapError as error:
            raise click.ClickException(str(error)) from None


class _WithAnalysisOptions(click.Command):
    """A command with a flag for each field of `Options`, which validates them."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        *own, help_option = super().get_params(ctx)
        return [*own, *self._flags, help_option]

    @cached_property
    def _flags(self) -> list[click.Option]:
        from hopmap.options import Options

        flags = []
        for name, schema in Options.model_json_schema()["properties"].items():
            shape = schema.get("anyOf", [schema])[0]
            choices = shape.get("items", shape).get("enum")
            metavar = f"[{'|'.join(choices)}]" if choices else shape["type"].upper()
            if is_list := shape["type"] == "array":
                metavar = f"{metavar if choices else shape['items']['type'].upper()},..."
            flag, text = f"--{name.replace('_', '-')}", schema["description"]
            flags.append(click.Option([flag], metavar=metavar, multiple=is_list, help=text))
        return flags


data_dir_option = click.option(
    "--data-dir",
    metavar="FOLDER",
    help="Where jobs and results are kept: a folder, or s3://BUCKET/PREFIX.  "
    "[default: $HOPMAP_DATA_DIR or ./hopmap-data]",
)


def workers_option(least: int) -> Any:
    text = "Job slots, which share the cores."
    return click.option("--workers", type=click.IntRange(least), default=1, help=text)


@click.group(
    cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(package_name="hopmap", prog_name="hopmap")
def main() -> None:
    """Density, dimension, edge direction and a map from a kNN graph or a point cloud."""


@main.command()
@click.option("--host", default="127.0.0.1", help="Any but loopback needs HOPMAP_API_TOKEN.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes a free one.")
@data_dir_option
@workers_option(least=0)
@click.option("--demo", is_flag=True, help="Also run the ZIP code example, and print its address.")
def serve(**arguments: Any) -> None:
    """Start the API, the viewer and the job slots."""
    from hopmap_service.cli import launch

    launch.serve(**arguments)


@main.command()
@data_dir_option
@workers_option(least=1)
def worker(**arguments: Any) -> None:
    """Start job slots alone, for a server that shares their data."""
    from hopmap_service.cli import launch

    launch.work(**arguments)


@main.command()
@click.argument("origin")
@click.argument("target")
def copy(origin: str, target: str) -> None:
    """Copy the jobs of one data directory into another, such as s3://BUCKET/PREFIX.

    Stop the services of both first. ORIGIN is only read, and a copy that was cut short goes on.
    """
    from hopmap_service.cli import launch

    launch.copy(origin, target)


@main.command(cls=_WithAnalysisOptions)
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option(
    "-o",
    "--output",
    type=OUTPUT_FILE,
    help="Write the vertex table here: .csv, .parquet or .json, or - for CSV on standard output.",
)
@click.option(
    "--edges", type=OUTPUT_FILE, help="Write the directed graph: .csv, .parquet, .json or .mtx."
)
@click.option(
    "--clusters", type=OUTPUT_FILE, help="Write a row for each cluster: .csv, .parquet or .json."
)
@click.option("--plot", type=OUTPUT_FILE, help="Draw the map: .png.")
@click.option("--color", metavar="COLUMN", help="Colour the map by this column, not by density.")
@click.option("--ids", type=INPUT_FILE, help="A file with the name of each row.")
@click.option("--labels", type=INPUT_FILE, help="A table keyed by id, to carry into the result.")
@click.option(
    "--save", type=OUTPUT_FILE, help="Keep the whole result, with any input points: .hopmap."
)
@click.option("--onto", type=INPUT_FILE, help="Place the rows onto this saved result.")
@click.option(
    "--align-to",
    type=INPUT_FILE,
    help="Keep the map, cluster numbers and density scale of this saved result.",
)
def run(**arguments: Any) -> None:
    """Analyse one file, with no server."""
    # Collecting among the libraries' objects, on import and at exit, is a third of a small run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from hopmap_service.cli import terminal

    terminal.run(**arguments)
