import subprocess
import sys

SCRIPT = """
import sys
from numba.core.dispatcher import Dispatcher
from hopmap_worker.warmup import warm_up

warm_up()
for name, module in list(sys.modules.items()):
    for kernel in vars(module).values() if name.startswith("hopmap.") else ():
        if isinstance(kernel, Dispatcher):
            print(kernel.__name__, len(kernel.signatures), *kernel.py_func.__code__.co_names)
"""


def test_warm_up_reaches_every_kernel():
    # A new process, in which no other test has loaded any.
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True)
    kernels = [line.split() for line in output.splitlines()]
    called_by_kernels = {name for _, _, *names in kernels for name in names}
    assert len(kernels) > 20
    assert {name for name, loaded, *_ in kernels if loaded == "0"} <= called_by_kernels
