"""The manual's examples run, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from hopmap import Result
from tests.samples import gaussian, knn

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "topic", ["python", "answers", "density", "dimension", "direction", "reuse"]
)
def test_the_opening_example_runs(topic):
    example = re.search(r"```python\n(.*?)```", (ROOT / f"docs/{topic}.md").read_text(), re.S)[1]
    names = {}
    exec(example, names)
    assert any(isinstance(value, Result) for value in names.values())


def test_the_readme_runs(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    np.savetxt("neighbors.csv", knn(gaussian(300, 2), 10)[1], "%d", ",")
    readme, names = PAGES[0].read_text(), {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", readme, re.S)), names)
    assert round(names["result"].dimension) == 2
    subprocess.run(re.search(r"^hopmap run .*", readme, re.M)[0], shell=True, check=True)
    assert Path("map.png").exists() and Path("vertices.csv").exists()

    def shell(command):
        command = command.replace("localhost:8000", server.url)
        return subprocess.check_output(command, shell=True, cwd=ROOT, text=True).splitlines()

    submit, shown, fetch, table = re.search(
        r"^\$ (curl.*?[^\\])\n(.*?)\n\$ (curl.*?)\n(.*?)\n```", readme, re.S | re.M
    ).groups()
    job_id, status, *_ = shell(submit)
    shown_id, shown_status, *_ = shown.splitlines()
    assert status == shown_status
    assert shell(fetch.replace(shown_id[1:-1], job_id[1:-1]))[0] == table.splitlines()[0]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
