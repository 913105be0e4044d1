"""Compiling kernels. An upgrade must not leave old machine code running."""

import gc
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from numba import TypingError

import hopmap
from hopmap.runtime.kernels import kernel

HEADER = "from hopmap.runtime.kernels import kernel\n"
INNER = HEADER + "@kernel(inline='always')\ndef inner():\n    return {}\n"
OUTER = HEADER + "from hopmap.inner import inner\n@kernel\ndef outer():\n    return inner()\n"


def test_a_kernel_is_compiled_again_when_one_that_it_inlines_changes(tmp_path):
    package = tmp_path / "hopmap"
    shutil.copytree(Path(hopmap.__file__).with_name("runtime"), package / "runtime")
    (package / "__init__.py").touch()
    (package / "outer.py").write_text(OUTER)
    script = "from hopmap.outer import outer; print(outer(), sum(outer.stats.cache_hits.values()))"

    def answer_and_cache_hits(value):
        (package / "inner.py").write_text(INNER.format(value))
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split()

    runs = [answer_and_cache_hits(value) for value in (1, 1, 22)]
    assert runs == [[b"1", b"0"], [b"1", b"1"], [b"22", b"0"]]


@pytest.mark.parametrize("is_enabled", [True, False])
def test_compiling_leaves_the_garbage_collector_as_it_was(is_enabled):
    @kernel
    def unsound():
        return object()

    (gc.enable if is_enabled else gc.disable)()
    try:
        with pytest.raises(TypingError):
            unsound()
        assert gc.isenabled() == is_enabled
    finally:
        gc.enable()
