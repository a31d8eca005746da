"""Links that put MPI and CUDA where CNTK's configure looks for them."""

from __future__ import annotations

from buildlib.plan.recipe import Build
from buildlib.plan.steps import Step, link
from buildlib.recipes.cub import CUB


def for_mpi(b: Build) -> list[Step]:
    """configure wants mpi.h and mpic++ under one folder, which no distribution has."""
    if b.facts.tools.get("mpic++") and not b.facts.mpi_include:
        b.problem("missing-header", "mpic++ is there, but mpi.h is not.", "sudo apt-get install libopenmpi-dev")
    return [
        link(b.prefix / "mpi/bin/mpic++", to=b.tool("mpic++")),
        link(b.prefix / "mpi/include", to=b.facts.mpi_include or "/usr/lib/openmpi/include"),
    ]


def for_cuda(b: Build) -> tuple[list[Step], list[str]]:
    """Links that put CUDA's parts where configure looks, and the flags that name them."""
    root, cuda, cudnn, path = b.cuda_root(), b.facts.cuda, b.facts.cudnn, b.facts.pure_path
    include, stubs = (path(cuda.include), path(cuda.stubs)) if cuda else (root / "include", root / "lib64/stubs")
    if not cudnn:
        b.problem(
            "missing-header", "cntk needs cuDNN, and no cudnn.h was found.", "Install cuDNN, or --set cuda=false."
        )
    links = [
        link(b.prefix / "cudnn/lib", to=cudnn.libraries if cudnn else root / "lib64"),
        link(b.prefix / "cudnn/cuda/include/cudnn.h", to=cudnn.header if cudnn else include / "cudnn.h"),
        link(b.prefix / "gdk/include/nvml.h", to=include / "nvml.h"),
    ]
    if not (b.facts.gpu and b.facts.gpu.driver):
        # A Jetson has no real NVML. Only this stub is linked: the folder's libcuda would hide the driver.
        links.append(link(b.prefix / "lib/libnvidia-ml.so.1", to=stubs / "libnvidia-ml.so"))
    return links, [
        f"--with-cuda={root}",
        f"--with-cub={b.dep(CUB).prefix / 'include'}",
        f"--with-cudnn={b.prefix / 'cudnn'}",
        f"--with-gdk-include={b.prefix / 'gdk/include'}",
        f"--with-gdk-nvml-lib={stubs}",
    ]
