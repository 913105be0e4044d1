"""A summary in words, for the terminal."""

from collections.abc import Iterator

from hopmap.summary import Summary


def summary_lines(summary: Summary) -> list[str]:
    return [f"{topic:<10} {text}" for topic, text in _findings(summary)]


def _findings(summary: Summary) -> Iterator[tuple[str, str]]:
    given = summary.input
    # The summary counts ordered pairs, and so each undirected edge twice.
    edges = f"{given.edges:,} directed" if given.directed else f"{given.edges // 2:,} undirected"
    k = f", k = {given.k}" if given.k else ""
    components = f"{given.components:,} component{'s' * (given.components != 1)}"
    yield "input", f"{given.kind}: {given.vertices:,} vertices, {edges} edges{k}, {components}"
    for note in given.notes:
        yield "", note
    if given.search and not given.search.exact:
        yield "", f"The search was approximate, and found {given.search.recall:.1%} of neighbours."
    if dimension := summary.dimension:
        if dimension.estimate is None:
            yield "dimension", f"unknown: {dimension.reason}"
        else:
            has_range = dimension.low is not None and dimension.high is not None
            spread = f", likely {dimension.low:.3g} to {dimension.high:.3g}" if has_range else ""
            yield "dimension", f"{dimension.estimate:.3g}{spread} ({dimension.method})"
    if density := summary.density:
        scale = "absolute" if density.absolute else "relative, within each component"
        yield (
            "density",
            f"unknown: {density.reason}" if density.reason else f"{scale} ({density.method})",
        )
    if directed := summary.directed:
        share = directed.expected_correct
        trust = "" if share is None else f", about {share:.0%} of them right"
        yield "directed", directed.reason or f"{directed.edges:,} edges{trust} ({directed.method})"
    if embedding := summary.embedding:
        yield "embedding", f"keeps {embedding.recall:.1%} of neighbours ({embedding.method})"
    if eigenmap := summary.eigenmap:
        eigenvalues = ", ".join(f"{value:.3g}" for value in eigenmap.eigenvalues)
        yield "eigenmap", f"eigenvalues {eigenvalues} ({eigenmap.laplacian})"
    for warning in summary.warnings:
        yield "warning", f"{warning.message} ({warning.code})"
