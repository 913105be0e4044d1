import signal
import socket
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from scipy.io import mmread

import hopmap
from benchmarks.server import HOPMAP, is_alive
from hopmap.options import Options
from hopmap_service.cli import main
from tests.samples import gaussian, knn, knn_matrix

POINTS = gaussian(150, 2)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("graph.npy", knn(POINTS, 8)[1])
    return lambda arguments: CliRunner().invoke(main, f"run graph.npy {arguments}")


def test_run_writes_what_the_library_gives(run, tmp_path):
    outcome = run("-o out.parquet --edges out.mtx --plot out.png --color radius --n-components 3")
    assert outcome.exit_code == 0
    assert "150 vertices" in outcome.stdout
    expected = hopmap.analyze("graph.npy", n_components=3).vertices().to_pydict()
    assert pl.read_parquet("out.parquet").to_dict(as_series=False) == expected
    assert (mmread("out.mtx", spmatrix=False) != knn_matrix(POINTS, 8)).nnz == 0
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


def test_a_comparison_brings_the_table_of_clusters(run):
    pl.DataFrame({"side": np.where(POINTS[:, 0] > 0, "east", "west")}).write_csv("sides.csv")
    outcome = run("--labels sides.csv --compare side --compute outliers --clusters out.csv")
    assert "'east' and 'west' differ" in outcome.stdout
    assert pl.read_csv("out.csv")["first"].sum() == np.sum(POINTS[:, 0] > 0)


def test_a_dash_puts_the_table_alone_on_standard_output(run):
    outcome = run("-o - --compute density,directed --compute dimension")
    assert pl.read_csv(outcome.stdout_bytes).shape == (150, 7)
    assert "dimension" in outcome.stderr


def test_without_an_output_the_first_rows_are_shown(run):
    assert "log_density" in run("--compute density").stdout


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        ("--k 500", "k=500"),
        ("--compute everything", "everything"),
        ("-o out.xlsx", ".parquet"),
        ("-o missing/out.csv", "missing"),
        ("-o out.csv --edges out.csv", "another output"),
        ("--plot out.png --compute density", "embedding"),
        ("--color radius", "--plot"),
        ("--plot out.png --color nothing", "log_density"),
        ("--edges out.csv --compute density", "directed"),
        ("--clusters out.csv", "add clusters"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(run, tmp_path, arguments, word):
    outcome = run(arguments)
    assert (outcome.exit_code, word in outcome.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["graph.npy"]


def test_the_summary_counts_an_undirected_edge_once(run):
    arcs = knn_matrix(POINTS, 8)
    union = (arcs + arcs.T).toarray() > 0
    np.save("graph.npy", union)
    assert f"{np.triu(union).sum()} undirected edges, k = 8," in run("--compute eigenmap").stdout


def test_a_bad_limit_is_named(run, monkeypatch):
    monkeypatch.setenv("HOPMAP_MAX_K", "many")
    outcome = run("")
    assert (outcome.exit_code, "HOPMAP_MAX_K is not valid" in outcome.stderr) == (1, True)


def test_every_option_has_a_flag(run):
    text = run("--help").stdout
    assert all(f"--{name.replace('_', '-')} " in text for name in Options.model_fields)


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", HOPMAP, "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not [name for name in ("numpy", "pydantic", "flask", "celery") if name in imports]


def serve(tmp_path, *arguments):
    command = [HOPMAP, "serve", "--data-dir", tmp_path, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env={}, timeout=60)


def test_serving_other_machines_needs_a_token(tmp_path):
    outcome = serve(tmp_path, "--host", "0.0.0.0", "--port", "0")
    assert (outcome.returncode, "HOPMAP_API_TOKEN" in outcome.stderr) == (1, True)


def test_a_taken_port_is_reported(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        outcome = serve(tmp_path, "--port", str(other.getsockname()[1]))
    assert (outcome.returncode, "--port" in outcome.stderr) == (1, True)


def test_the_demo_runs_beside_a_worker_py_and_ctrl_c_stops_everything(start_server, tmp_path):
    (tmp_path / "worker.py").write_text("raise SystemExit('the wrong worker')")
    server = start_server("--demo", HOPMAP_SMALL_JOB_BYTES=0)
    job_id = server.wait_for_log(r"See the map at \S+/view/(\w+)", 600).group(1)
    assert server.job({"id": job_id})["summary"]["input"]["vertices"] == 10_000
    processes = server.descendants()
    server.signal_all(signal.SIGINT)
    assert server.process.wait(30) == 0
    assert not any(map(is_alive, processes))
    assert "Traceback" not in server.log
