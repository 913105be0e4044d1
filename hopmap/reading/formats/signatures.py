"""How each format begins, and what reads it. Names are never looked at: an upload has none."""

import re
from pkgutil import resolve_name
from typing import Any

from hopmap.errors import InvalidInput

_START = rb"(\xef\xbb\xbf)?\s*"
_ZIP = rb"PK(\x03\x04|\x05\x06)"
_GRAPHML = _START + rb"(<[?!][^>]*>\s*)*<graphml|[^,]{0,200}<!DOCTYPE graphml"
_JSON = _START + rb'(?![^\n]*\]\t\S)(\{\s*["}]|\[\s*([-\d"\[\]{]|null|true|false|NaN|$))'
_AS_ARRAY = "np.save(file, open3d.io.read_point_cloud(path).points)"
_AS_GRAPHML = "networkx.write_graphml(networkx.read_{}(path), file)".format

# Formats that are known but not read, with a line that exports each.
_FOREIGN = {
    "Pajek": (_START + rb"(?i:\*(vertices\s+\d|network\s))", _AS_GRAPHML("pajek")),
    "GEXF": (rb"[^,]{0,200}<gexf", _AS_GRAPHML("gexf")),
    "PLY": (rb"ply\r?\nformat ", _AS_ARRAY),
    "PCD": (rb"(#[^\n]*\n)*VERSION [\d.]+\s+FIELDS", _AS_ARRAY),
    "ARFF": (
        rb"(%[^\n]*\n|\s)*(?i:@relation\s[^@]*@attribute)",
        "pandas.DataFrame(scipy.io.arff.loadarff(path)[0]).to_csv(file)",
    ),
    "MATLAB": (rb"MATLAB \d\.\d MAT-file", "writematrix(full(A), 'a.csv')"),
    "binary word2vec": (
        rb"\d+ \d+\r?\n[^ ]+ .{0,400}[\x00-\x08\x0e-\x1f]",
        "KeyedVectors.load_word2vec_format(path, binary=True).save_word2vec_format(file)",
    ),
    "Excel 97": (rb"\xd0\xcf\x11\xe0", "Save As, to .xlsx or CSV"),
    "tar": (rb".{257}ustar", "tar xf, and give the files or their folder"),
}
# The signature and the reader of each. What a zip archive is, its members tell.
_FORMATS = {
    "gzip": (rb"\x1f\x8b\x08", None),
    "bz2": (rb"BZh[1-9]1AY&SY", None),
    "xz": (rb"\xfd7zXZ\x00", None),
    "zstd": (rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", None),
    "zip": (_ZIP, None),
    "npz": (_ZIP, "arrays:read_npz"),
    "xlsx": (_ZIP, "spreadsheet:read_xlsx"),
    "NumPy": (rb"\x93NUMPY", "arrays:read_npy"),
    "Parquet": (rb"PAR1[\x00-\x1f]", "arrow:read_parquet"),
    "Arrow": (rb"ARROW1\x00|\xff{4}", "arrow:read_ipc"),
    "HDF5": (rb"\x89HDF", "hdf5:read_hdf5"),
    "safetensors": (rb'.{4}\x00{4}\{["\s]', "arrays:read_safetensors"),
    "fvecs or ivecs": (rb"(?!\x00\x00|\xff\xfe)..\x00\x00", "arrays:read_vecs"),
    "Matrix Market": (_START + rb"(?i:%%?MatrixMarket)", "arrays:read_matrix_market"),
    "GraphML": (_GRAPHML, "graphs:read_graphml"),
    "GML": (_START + rb"((#|Creator|Version)[^\n]*\n\s*)*graph\s*\[\s*[a-z]", "graphs:read_gml"),
    "JSON": (_JSON, "documents:read_json"),
    "text": (rb"[^\x00]*$", "text:read_text"),
}


def reader_of(format: str) -> Any:
    """Each is imported when its format turns up, since some libraries are slow to load."""
    return resolve_name(f"{__package__}.{_FORMATS[format][1]}")


def recognise(head: bytes) -> str:
    for format, (signature, export) in _FOREIGN.items():
        if re.match(signature, head, re.DOTALL):
            raise InvalidInput(f"hopmap does not read {format} files; export it with {export}")
    for format, (signature, _) in _FORMATS.items():
        if re.match(signature, head, re.DOTALL):
            return format
    raise InvalidInput(
        "the file holds NUL bytes and is in no format that hopmap reads; give UTF-8 text (not "
        "UTF-16), JSON, Parquet, .npy, .npz, .mtx or .h5ad, and never a pickle"
    )
