"""Text files as pandas, R, NumPy, spreadsheets and people write them."""

import csv
import gzip

import numpy as np
import pandas as pd
import pytest

from hopmap import InvalidInput
from tests.reading.support import (
    DISTANCES,
    INDICES,
    ISBNS,
    MATRIX,
    NAMES,
    NUMBERS,
    POINTS,
    SKUS,
    SOURCES,
    TARGETS,
    WITH_SELF,
    WORDS,
    K,
    N,
    assert_is_the_graph,
    edge_frame,
    lines,
    links_of,
    load,
)

ALL_IDS = {"numbers": NUMBERS, "names": NAMES, "words": WORDS, "isbns": ISBNS, "skus": SKUS}
RANKS = np.tile(np.arange(1, K + 1), N)


def cases(table):
    return pytest.mark.parametrize("case", table.values(), ids=table.keys())


def inserted(text, line, extra):
    rows = text.splitlines(keepends=True)
    return "".join([*rows[:line], extra, *rows[line:]])


def r_table(frame):
    return frame.to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC)


def plain(frame, **arguments):
    return frame.to_csv(index=False, **arguments)


WAYS_TO_SAVE = {
    "plain": plain,
    "pandas index": lambda f: f.to_csv(),
    "index saved twice": lambda f: f.reset_index(names="Unnamed: 0").to_csv(),
    "R write.csv": lambda f: f.set_axis(f.index + 1).to_csv(quoting=csv.QUOTE_ALL),
    "R write.table": lambda f: r_table(f.set_axis((f.index + 1).astype(str))),
    "decimal commas": lambda f: plain(f, sep=";", decimal=","),
    "tabs and decimal commas": lambda f: plain(f, sep="\t", decimal=","),
    "quoted decimal commas": lambda f: plain(f, decimal=","),
    "tabs": lambda f: plain(f, sep="\t"),
    "pipes": lambda f: plain(f, sep="|"),
    "spaces": lambda f: plain(f, sep=" "),
    "aligned": lambda f: f.to_string(index=False, float_format=str),
    "space after comma": lambda f: plain(f).replace(",", ", "),
    "Excel": lambda f: "\ufeff" + plain(f, lineterminator="\r\n") + ",,\r\n,,\r\n",
    "old Mac": lambda f: plain(f, lineterminator="\r"),
    "sep line": lambda f: "sep=;\n" + plain(f, sep=";"),
    "trailing commas": lambda f: plain(f, lineterminator="\r").replace("\r", ",\n"),
    "empty first column": lambda f: "".join("," + row for row in plain(f).splitlines(True)),
    "blank rows": lambda f: "\n" + inserted(inserted(plain(f), 7, "  \n"), 1, "\n") + "\n\n",
    "title": lambda f: "Related items, spring export\n\n" + plain(f),
    "padded title": lambda f: "Export" + "," * (f.shape[1] - 1) + "\n" + plain(f),
    "details": lambda f: "Exported by,Shop\nRows,200\n\n" + plain(f),
    "comments": lambda f: (
        "# it's a \"test\n#made today\n" + inserted(plain(f), 9, "# more, here\n")
    ),
    "joined parts": lambda f: plain(f[:17]) + plain(f[17:]),
    "capitals": lambda f: plain(f.rename(columns=str.upper)),
    "gzip": lambda f: gzip.compress(plain(f).encode()),
}


@cases(WAYS_TO_SAVE)
@pytest.mark.parametrize("ids", ALL_IDS.values(), ids=ALL_IDS.keys())
class TestWaysToSave:
    def test_edges(self, saved, case, ids):
        frame = edge_frame(ids, "item", "related", rank=RANKS, score=DISTANCES.ravel())
        assert_is_the_graph(load(saved(case(frame)), distances="plain"), ids, kind="edges")

    def test_neighbors(self, saved, case, ids):
        frame = pd.DataFrame({"id": ids} | {f"n{j}": ids[INDICES[:, j]] for j in range(K)})
        assert_is_the_graph(load(saved(case(frame))), ids, kind="neighbors")

    def test_points(self, saved, case, ids):
        frame = pd.DataFrame({"id": ids} | dict(zip("abc", POINTS.T, strict=True)))
        dataset = load(saved(case(frame.assign(group=["red", "blue"] * 20))))
        np.testing.assert_array_equal(dataset.points, POINTS)
        assert dataset.ids.to_pylist() == list(map(str, ids))
        assert [cells.to_pylist() for cells in dataset.labels.values()] == [["red", "blue"] * 20]


EDGE_LAYOUTS = {
    "unknown names": lambda ids: plain(edge_frame(ids, "gene", "partner")),
    "unknown names and a rank": lambda ids: plain(
        edge_frame(ids, "p", "q").assign(r=RANKS)[["r", "p", "q"]]
    ),
    "numbered names": lambda ids: plain(edge_frame(ids, "node1", "node2")),
    "reversed": lambda ids: plain(edge_frame(ids, "sku", "related_sku", rank=RANKS).iloc[:, ::-1]),
    "titles of both ends": lambda ids: plain(
        edge_frame(np.char.add("The ", WORDS), "title", "other_title").join(
            edge_frame(ids, "id", "other_id")
        )
    ),
    "no header, a value": lambda ids: plain(edge_frame(ids, d=DISTANCES.ravel()), header=False),
    "pandas without names": lambda ids: plain(
        edge_frame(ids, 0, 1, d=DISTANCES.ravel()).rename(columns={"d": 2})
    ),
    "SNAP": lambda ids: (
        "# Nodes: 40\n# FromNodeId\tToNodeId\n" + plain(edge_frame(ids), header=False, sep="\t")
    ),
    "networkx": lambda ids: lines(
        ((a, b, {"weight": 0.5}) for a, b in edge_frame(ids).values), " "
    ),
    "exploded series": lambda ids: pd.Series(ids[TARGETS], ids[SOURCES], name="similar").to_csv(),
}


@cases(EDGE_LAYOUTS)
@pytest.mark.parametrize("ids", ALL_IDS.values(), ids=ALL_IDS.keys())
def test_edge_layouts(saved, case, ids):
    assert_is_the_graph(load(saved(case(ids))), ids, kind="edges")


def list_frame(ids, spell):
    return plain(pd.DataFrame({"product": ids, "also": [spell(row) for row in ids[INDICES]]}))


NEIGHBOR_LAYOUTS = {
    "no header": lambda ids: lines(ids[WITH_SELF]),
    "ragged by padding": lambda ids: lines(
        [*row, *[-1] * (i % 3)] for i, row in enumerate(ids[WITH_SELF])
    ),
    "empty cells": lambda ids: lines([*row, "", ""] for row in ids[WITH_SELF]),
    "pandas frame": lambda ids: pd.DataFrame(ids[INDICES], ids).to_csv(),
    "row numbers beside ids": lambda ids: pd.DataFrame(WITH_SELF, ids).to_csv(),
    "R write.table": lambda ids: r_table(
        pd.DataFrame(WITH_SELF + 1, ids.astype(str), [f"V{j}" for j in range(1, 7)])
    ),
    "Python lists": lambda ids: list_frame(ids, np.ndarray.tolist),
    "NumPy scalars": lambda ids: list_frame(ids, list),
    "NumPy arrays": lambda ids: list_frame(ids, str),
    "SQL arrays": lambda ids: list_frame(ids, lambda row: "{" + ",".join(map(str, row)) + "}"),
    "joined by pipes": lambda ids: list_frame(ids, lambda row: "|".join(map(str, row))),
    "joined by commas": lambda ids: list_frame(ids, lambda row: ", ".join(map(str, row))),
    "ranks as names": lambda ids: plain(
        pd.DataFrame(ids[WITH_SELF], columns=["movie", *(f"rank_{j}" for j in range(K))])
    ),
}


@cases(NEIGHBOR_LAYOUTS)
@pytest.mark.parametrize("ids", ALL_IDS.values(), ids=ALL_IDS.keys())
def test_neighbor_layouts(saved, case, ids):
    assert_is_the_graph(load(saved(case(ids))), ids, kind="neighbors")


@cases(
    {
        "savetxt": lambda array: lambda file: np.savetxt(file, array),
        "savetxt aligned": lambda array: (
            lambda file: np.savetxt(file, array, fmt="%26.18e", header="made by me")
        ),
        "pandas": lambda array: pd.DataFrame(array).to_csv(),
        "pandas without index": lambda array: plain(pd.DataFrame(array)),
        "no header": lambda array: plain(pd.DataFrame(array), header=False),
        "semicolons": lambda array: plain(pd.DataFrame(array), header=False, sep=";", decimal=","),
        "title": lambda array: "My data\n" + plain(pd.DataFrame(array), header=False),
    }
)
def test_bare_matrices(saved, case):
    np.testing.assert_array_equal(load(saved(case(POINTS))).points, POINTS)
    for indices in (INDICES, WITH_SELF, WITH_SELF.astype(float)):
        assert_is_the_graph(load(saved(case(indices))), kind="neighbors")
    assert_is_the_graph(load(saved(case((MATRIX > 0).astype(int)))), kind="adjacency")
    assert_is_the_graph(load(saved(case(MATRIX)), kind="adjacency", distances="plain"))


@cases(
    {
        "pandas": lambda frame: frame.to_csv(),
        "named corner": lambda frame: frame.to_csv(index_label="cell"),
        "R write.table": lambda frame: r_table(frame.rename(index=str, columns=str)),
        "R's column names": lambda frame: frame.rename(
            columns=lambda c: f"X{c}".replace("-", ".")
        ).to_csv(),
        "columns in another order": lambda frame: frame.iloc[:, ::-1].to_csv(),
        "truth values": lambda frame: (frame > 0).to_csv(),
    }
)
@pytest.mark.parametrize("ids", ALL_IDS.values(), ids=ALL_IDS.keys())
def test_named_adjacency(saved, case, ids):
    assert_is_the_graph(load(saved(case(pd.DataFrame(MATRIX, ids, ids)))), ids, kind="adjacency")


def test_the_header_alone_names_an_adjacency_matrix(saved):
    text = plain(pd.DataFrame((MATRIX > 0).astype(int), columns=WORDS))
    assert_is_the_graph(load(saved(text)), WORDS, kind="adjacency")


@pytest.mark.parametrize("ids", [NAMES, WORDS, ISBNS], ids=["names", "words", "isbns"])
def test_no_first_edge_is_taken_for_a_header(saved, ids):
    for first in range(0, N * K, 9):
        frame = edge_frame(ids).sample(frac=1, random_state=first)
        links = links_of(load(saved(plain(frame, header=False))))
        assert links.keys() == set(map(tuple, frame.values))


@pytest.mark.parametrize("ids", ALL_IDS.values(), ids=ALL_IDS.keys())
def test_the_header_0_1_is_no_edge(saved, ids):
    dataset = load(saved(plain(edge_frame(ids[::-1], 0, 1))), kind="edges")
    assert links_of(dataset).keys() == set(map(tuple, edge_frame(ids[::-1].astype(str)).values))
    assert ("0", "1") in links_of(
        load(
            saved(lines([[0, 1], [0, 2], [1, 0], [1, 2], [2, 0], [2, 1], [3, 0], [3, 1]])),
            kind="edges",
        )
    )


@pytest.mark.parametrize("names", ["country,2019,2020,2021", "sample,400.5,401.5,403"])
def test_numbers_may_name_the_columns(saved, names):
    dataset = load(saved(names + "\n" + lines(zip(WORDS, *POINTS.T, strict=True))))
    np.testing.assert_array_equal(dataset.points, POINTS)


def test_distances_in_a_family_of_columns(saved):
    frame = pd.DataFrame({"id": NAMES})
    for j in range(K):
        frame[f"match_{j}"], frame[f"d_{j}"] = NAMES[INDICES[:, j]], DISTANCES[:, j]
    for options in ({}, {"distance_key": "d"}):
        dataset = load(saved(plain(frame)), distances="plain", **options)
        assert dataset.has_values
        assert_is_the_graph(dataset, NAMES)


def test_ids_may_begin_with_a_hash(saved):
    tags = np.char.add("#", WORDS)
    assert_is_the_graph(load(saved(lines(zip(tags[SOURCES], tags[TARGETS], strict=True)))), tags)
    titles = np.array([*NAMES[:20], "#1 Hits", "#Girlboss", *NAMES[22:]])
    dataset = load(saved(plain(pd.DataFrame({"title": titles, "x": POINTS[:, 0]}))))
    assert dataset.ids.to_pylist() == titles.tolist()


def test_an_odd_first_id_does_not_make_its_row_the_header(saved):
    ids = np.array(["**item**", *NAMES[1:]])
    frame = pd.DataFrame(ids[INDICES]).add_prefix("n").set_index(pd.Index(ids, name="id"))
    assert_is_the_graph(load(saved(frame.to_csv())), ids)


def test_quoted_ids_keep_their_delimiters_and_line_breaks(saved):
    ids = np.array(['say "hi"', "a,b", "two\nlines", "O'Neil", "=1+1", "<b>", *NAMES[6:]])
    assert_is_the_graph(load(saved(plain(edge_frame(ids)))), ids)


def test_delimiter_overrides_the_dialect(saved):
    text = plain(edge_frame(NAMES), sep=":")
    assert_is_the_graph(load(saved(text), delimiter=":"), NAMES)
    assert_is_the_graph(load(saved(text.replace(":", "\t")), delimiter="\\t"), NAMES)


POINT_TEXT = "name,x,y\n" + lines(zip(NAMES, *POINTS.T[:2], strict=True))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (inserted(POINT_TEXT, 5, "\nz,NaN,1\n"), "line 7: 'NaN' in column 'x'"),
        (inserted(POINT_TEXT, 5, "z,1,inf\n"), "line 6: 'inf' in column 'y'"),
        (inserted(POINT_TEXT, 5, "z,,1\n"), "line 6: the empty cell"),
        (inserted(POINT_TEXT, 1, "z,NA,NA\n"), "line 2: 'NA'"),
        (inserted(POINT_TEXT, 5, "z,about 3,1\n"), "line 6: 'about 3'"),
        (inserted(POINT_TEXT, 5, 'z,"1,234.5",1\n'), "line 6: '1,234.5'"),
        (inserted(POINT_TEXT, 5, "z,1\n"), "line 6 has 2 cells"),
        (inserted(POINT_TEXT, 5, "z,1,2,3\n"), "line 6 has 4 cells"),
        (inserted(POINT_TEXT, 5, '"z,1,2\n'), "line 6: a quotation mark"),
        (inserted(POINT_TEXT, 1, ",m,km\n"), "line 2 .* units"),
        (POINT_TEXT + "Total,3.5,4.5\n", "line 42: 'Total'"),
        (POINT_TEXT + "z,0.", "line 42 .* cut off"),
        ("x\ty\n" + "1,234\t2.5\n" * 3, "line 2: '1,234'"),
        ("x;y\n1,5;2,5\n1.234;3,5\n4,5;5,5\n", "line 3: '1.234'"),
        ("source,target\na,b\na,\nb,a\n", "line 3: the empty cell"),
        (
            "source,target\n9.78044E+12,9.78031E+12\n9.78031E+12,9.78044E+12\n",
            "spreadsheet rounded",
        ),
        ("id,x\na,1.5\nb,2.5\na,3.5\n", "line 4: 'a' .* line 2"),
        ("name,x\ncafé,1.5\nb,2.5\n".encode("cp1252"), "not UTF-8"),
        (POINT_TEXT.encode("utf-16"), "UTF-16"),
        ("x,y\n(1.5),2 kg\n(2.5),3 kg\n", r"line 2: '\(1.5\)'"),
        (plain(edge_frame(NUMBERS)) + "7,NA\n", "line 202: 'NA'"),
        (pd.DataFrame(MATRIX, NAMES, NAMES)[:30].to_csv(), "30 × 40"),
        (pd.DataFrame(MATRIX + 1, NAMES, ["odd", *NAMES[1:]]).to_csv(), "differ .* 'odd'"),
        ("source,target\n", "one row"),
        ("# nothing\n\n", "no data"),
        ("", "no data"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_faults_are_named_with_their_line(saved, text, message):
    with pytest.raises(InvalidInput, match=message):
        load(saved(text))
