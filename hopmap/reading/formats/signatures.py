"""How each format begins. A file's name is never looked at, since an upload has none."""

import re

from hopmap.errors import InvalidInput

_START = rb"(\xef\xbb\xbf)?\s*"
_AS_ARRAY = "np.save(file, {})".format
_AS_GRAPHML = "networkx.write_graphml({}, file)".format

# Formats that are known but not read, with a line that exports each.
_FOREIGN = {
    "Pajek": (
        _START + rb"(?i:\*(vertices\s+\d|network\s))",
        _AS_GRAPHML("networkx.read_pajek(path)"),
    ),
    "GEXF": (rb"[^,]{0,200}<gexf", _AS_GRAPHML("networkx.read_gexf(path)")),
    "PLY": (rb"ply\r?\nformat ", _AS_ARRAY("open3d.io.read_point_cloud(path).points")),
    "PCD": (
        rb"(#[^\n]*\n)*VERSION [\d.]+\s+FIELDS",
        _AS_ARRAY("open3d.io.read_point_cloud(path).points"),
    ),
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
_SIGNATURES = {
    "gzip": rb"\x1f\x8b\x08",
    "bz2": rb"BZh[1-9]1AY&SY",
    "xz": rb"\xfd7zXZ\x00",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "NumPy": rb"\x93NUMPY",
    "Parquet": rb"PAR1[\x00-\x1f]",
    "Arrow": rb"ARROW1\x00|\xff{4}",
    "HDF5": rb"\x89HDF",
    "safetensors": rb'.{4}\x00{4}\{["\s]',
    "fvecs or ivecs": rb"(?!\x00\x00|\xff\xfe)..\x00\x00",
    "Matrix Market": _START + rb"(?i:%%?MatrixMarket)",
    "GraphML": _START + rb"(<[?!][^>]*>\s*)*<graphml|[^,]{0,200}<!DOCTYPE graphml",
    "GML": _START + rb"((#|Creator|Version)[^\n]*\n\s*)*graph\s*\[\s*[a-z]",
    "JSON": _START + rb'(?![^\n]*\]\t\S)(\{\s*["}]|\[\s*([-\d"\[\]{]|null|true|false|NaN|$))',
    "text": rb"[^\x00]*$",
}


def recognise(head: bytes) -> str:
    for format, (signature, export) in _FOREIGN.items():
        if re.match(signature, head, re.DOTALL):
            raise InvalidInput(f"hopmap does not read {format} files; export it with {export}")
    for format, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return format
    raise InvalidInput(
        "the file holds NUL bytes and is in no format that hopmap reads; give UTF-8 text (not "
        "UTF-16), JSON, Parquet, .npy, .npz, .mtx or .h5ad, and never a pickle"
    )
