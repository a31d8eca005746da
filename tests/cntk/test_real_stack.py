"""CNTK's six real libraries over a real sshd, and the whole recipe on a stand-in for CNTK's own source.

The libraries take about 10 minutes on two cores. To reuse a build, set BUILDLIB_TEST_HOST to a host on this machine
in $BUILDLIB_HOSTS.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import yaml

from tests.stand_ins.cuda import MockCuda
from tests.support.project import CHECKOUT, Project
from tests.support.sshd import Sshd

pytestmark = pytest.mark.long
LIBRARIES = {"openblas", "libzip", "boost", "cub", "protobuf", "opencv"}
STAND_IN = f"--source=cntk={CHECKOUT / 'tests/stand_ins/cntk'}"
ON_GPU = (STAND_IN, "--yes", "--set=cuda=true", "--set=cuda_arch=53")
HOURS = 4 * 3600


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("stack"))
    with Sshd(sudo="nopasswd") as sshd:
        project.use_host(sshd)
        if name := os.environ.get("BUILDLIB_TEST_HOST"):
            project.hosts["board"] = yaml.safe_load(Path(os.environ["BUILDLIB_HOSTS"]).read_text())["hosts"][name]
        project.add_host("board", pins="debian-12")
        project.root = project.invoke("cntk.deps", "--yes", "--json", seconds=HOURS).prefix("cub").parent.parent
        yield project
        project.close()


@pytest.fixture
def cuda(stack):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        toolkit = MockCuda(Path(folder))
        stack.add_host("board", tools={"nvcc": str(toolkit.nvcc)})
        yield toolkit
        stack.add_host("board", tools={})


def test_the_six_libraries_are_checked_and_a_second_run_runs_no_stage(stack):
    again = stack.invoke("cntk.deps", "--json")

    assert {each["name"] for each in again.json["hosts"][0]["packages"]} == LIBRARIES
    assert all(again.states(name) == {"cached"} and "check" in again.stages(name) for name in LIBRARIES)


def test_without_cuda_it_links_the_real_libraries_and_needs_no_work_folder(stack):
    built = stack.build("cntk", STAND_IN, "--yes", "--force")

    assert built.rebuilt() == {"cntk"} and "not known to compile outside" in built.err
    binaries = built.prefix("cntk") / "bin"
    loaded = subprocess.check_output(["ldd", binaries / "cntk", binaries / "mathtests"], env={}, text=True)
    assert all(f"{built.prefix(name)}/lib/" in loaded for name in ("openblas", "libzip", "opencv", "boost"))
    for folder in stack.root.glob("work/cntk-*"):
        shutil.rmtree(folder)
    assert stack.invoke("cntk.check", "--json").stages("cntk")["check"] == "ran"


def test_with_cuda_nvcc_gets_the_guides_quotes_and_only_nvmls_stub_is_linked(stack, cuda):
    prefix = stack.build("cntk", *ON_GPU).prefix("cntk")

    assert cuda.arguments()[:2] == ["-gencode", 'arch=compute_53,code="sm_53,compute_53"']
    assert (prefix / "lib/libnvidia-ml.so.1").resolve() == cuda.stubs / "libnvidia-ml.so"
    assert not list(prefix.glob("lib/libcuda*"))
    for folder in stack.root.glob("work/cntk-*"):
        shutil.rmtree(folder)
    stack.invoke("cntk.check")
    assert "Using GPU 0" in stack.invoke("logs", "cntk").out


def test_a_gpu_test_that_fell_back_to_the_cpu_fails(stack, cuda):
    cuda.gpu.unlink()

    failed = stack.build("cntk", *ON_GPU, status=1)

    assert failed.error["stage"] == "check" and "fell back to the CPU" in failed.err


def test_a_configure_that_dropped_the_gpu_fails(stack, cuda):
    source = shutil.copytree(CHECKOUT / "tests/stand_ins/cntk", stack.folder / "picky")
    (source / "configure").write_text((source / "configure").read_text().replace("cub/cub.cuh", "cub/absent.cuh"))

    failed = stack.build("cntk", f"--source=cntk={source}", *ON_GPU[1:], status=1)

    assert failed.error["stage"] == "configure" and "dropped the GPU" in failed.err
