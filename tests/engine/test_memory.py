import subprocess
import sys

import numpy as np
import pytest
from refusals import refused

from eigenlens._engine import memory
from eigenlens._engine.parts import Shape
from eigenlens._engine.problem import Wanted
from eigenlens._engine.solve import plan
from eigenlens._options import Options


@pytest.mark.parametrize(
    ("memberships", "files"),
    [
        ("0::/", {"memory.max": 5000}),
        ("0::/jobs/7", {"jobs/7/memory.max": "max", "jobs/memory.max": 5000, "memory.max": 9000}),
        ("5:cpu:/\n4:memory:/docker/abc\n0::/", {"memory/memory.limit_in_bytes": 5000}),
        (
            "4:cpuset,memory:/slurm/7",
            {"memory/slurm/7/memory.limit_in_bytes": 5000, "memory/memory.limit_in_bytes": 2**63 - 4096},
        ),
    ],
)
def test_the_lowest_limit_of_a_control_group_counts(memberships, files, tmp_path, monkeypatch):
    for name, limit in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{limit}\n")
    (tmp_path / "memberships").write_text(memberships + "\n")
    monkeypatch.setattr(memory, "_MEMBERSHIPS", tmp_path / "memberships")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    assert memory.capacity() == 5000


UNDER_A_LIMIT = """
import resource, numpy, psutil, eigenlens
x = numpy.random.default_rng(0).random((20, 6000))
eigenlens.pca(x[:, :5])
limit = psutil.Process().memory_info().vms + 10**9
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
try:
    eigenlens.pca(x, solver="covariance")
except eigenlens.InputError as error:
    print(error.args[0].key)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_a_job_past_the_limit_on_address_space_is_refused():
    assert "fit.too_large" in subprocess.check_output([sys.executable, "-c", UNDER_A_LIMIT], text=True)


@pytest.mark.parametrize(
    "given",
    [{}, {"solver": "qr"}, {"n_components": 5, "solver": "covariance"}, {"variance": 1, "solver": "qr"}],
)
def test_a_job_that_is_too_large_is_offered_one_that_fits(given, monkeypatch):
    def planned(options):
        wanted = Wanted(options.n_components, options.variance)
        return plan(Shape(10**6, np.zeros(10**5), access="stream"), wanted, options.solver)

    monkeypatch.setattr(memory, "capacity", lambda: 2**32)
    with refused("fit.too_large") as caught:
        planned(Options(**given))
    (remedy,) = caught.value.remedies
    assert planned(Options(**given).mended(remedy))[0].solver == "krylov"
