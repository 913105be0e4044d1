"""Refit the models in order, and record each in the manifest."""

import time

import click

from training.manifest import record
from training.recipes import RECIPES, dependents, recipe


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(RECIPES)))
@click.option("--score-only", is_flag=True, help="Keep the weights, and record their scores anew.")
def main(names: tuple[str, ...], score_only: bool) -> None:
    """Refit the named recipes, or all. Every run gives the same weights on the same machine."""
    chosen = [name for name in RECIPES if name in names or not names]
    for name in chosen:
        start = time.process_time()
        if not score_only:
            for model, network in recipe(name).fit().items():
                network.save(model)
        for model, entry in record(name).items():
            click.echo(f"{model}: held-out error {entry['held_out']}")
        click.echo(f"{name} took {time.process_time() - start:.0f} CPU seconds")
    if not score_only and (stale := dependents(chosen)):
        click.echo(f"These read what was refitted, so refit them too: {' '.join(stale)}")


if __name__ == "__main__":
    main()
