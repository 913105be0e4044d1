"""GraphML and GML, through NetworkX."""

from typing import IO

import networkx as nx

from hopmap.errors import InvalidInput
from hopmap.reading.formats.flattening import flat_column, table_of_columns
from hopmap.reading.names import find_name
from hopmap.reading.request import Request
from hopmap.reading.table import Content, find_labels


def read_graphml(stream: IO[bytes], request: Request) -> Content:
    data = stream.read()
    if b"<!ENTITY" in data:
        raise InvalidInput("the GraphML declares entities, which are never expanded; remove them")
    return _content(nx.parse_graphml(data), request)


def read_gml(stream: IO[bytes], request: Request) -> Content:
    return _content(nx.parse_gml(stream.read().decode("utf-8-sig"), label=None), request)


def _content(graph: nx.Graph, request: Request) -> Content:
    nodes = [attributes for _, attributes in graph.nodes(data=True)]
    names = list(dict.fromkeys(name for node in nodes for name in node))

    def attribute(name: str) -> list:
        return [node.get(name) for node in nodes]

    # igraph and GML number the vertices, and keep their names beside the numbers.
    id_name = request.options.id_column
    choices = [attribute(find_name(id_name, names, "id_column"))] if id_name else []
    choices += [c for c in map(attribute, ("name", "label")) if len(set(c) - {None}) == len(nodes)]
    ids = dict(zip(graph, choices[0] if choices else graph, strict=True))
    edges = [
        {**attributes, "source": ids[source], "target": ids[target]}
        for source, target, attributes in graph.to_directed(as_view=True).edges(data=True)
    ]
    ends = {"source_column": "source", "target_column": "target"}
    return Content(
        table_of_columns({"": edges}),
        {"kind": "edges", "id_column": None, "label_columns": [], **ends},
        ids=flat_column("id", list(ids.values())),
        labels=[flat_column(name, attribute(name)) for name in find_labels(names, request)],
    )
