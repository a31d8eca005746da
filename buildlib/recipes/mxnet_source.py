"""libmxnet from its source."""

from __future__ import annotations

from collections.abc import Iterator

from buildlib.plan.recipe import Build
from buildlib.plan.steps import Stage
from buildlib.recipes.gpu import cuda_arch
from buildlib.recipes.openblas import OpenBLAS
from buildlib.systems import cmake


def stages(b: Build, gpu: bool) -> Iterator[Stage]:
    if not b.at_least("1.7"):
        b.problem("unknown-version", f"mxnet {b.version} is too old for from=source.", "Use --version 1.7.0 or later.")
    if () < b.tool_version("cmake") < (3, 13):
        fix = "Install a newer one (`pip install cmake` has it), and name it under `tools` in hosts.yaml."
        b.problem("version-mismatch", "mxnet needs CMake 3.13 or later.", fix)
    flags: dict[str, object] = {}
    if gpu:
        root, arch, cudnn = b.cuda_root(), cuda_arch(b), b.facts.cudnn
        # Linux's is on the compiler's own paths, or in the toolkit.
        installed = b.facts.pure_path(cudnn.header).parent.parent if cudnn and b.facts.windows else None
        flags = {
            "CMAKE_CUDA_COMPILER": root / "bin" / ("nvcc.exe" if b.facts.windows else "nvcc"),
            "CUDA_TOOLKIT_ROOT_DIR": root,
            "CUDNN_ROOT": b.extras.get("cudnn", installed),
            "MXNET_CUDA_ARCH": f"{arch[:-1]}.{arch[-1]}",
            # Split, libmxnet.dll loads an mxnet_NN.dll by name, and crashes later if none fits.
            "USE_SPLIT_ARCH_DLL": False,
        }
    if not b.facts.windows:
        # The library is taken from the build folder, and must find OpenBLAS beside it in any package.
        flags |= {"CMAKE_BUILD_WITH_INSTALL_RPATH": True, "CMAKE_INSTALL_RPATH": "$ORIGIN"}
    if b.facts.arch != "x86_64":
        flags |= {"USE_SSE": False}
    off = ("MKL_IF_AVAILABLE", "MKLDNN", "DIST_KVSTORE", "NCCL", "F16C", "INTGEMM", "JEMALLOC", "GPERFTOOLS")
    *making, _ = cmake(
        b,
        USE_BLAS="open",
        OpenBLAS_INCLUDE_DIR=b.dep(OpenBLAS).prefix / "include",
        USE_CUDA=gpu,
        USE_CUDNN=gpu,
        USE_OPENCV=b.options["opencv"],
        USE_OPENMP=True,
        USE_LAPACK=True,
        BUILD_CPP_EXAMPLES=False,
        BUILD_TESTING=False,
        **{f"USE_{feature}": False for feature in off},
        **flags,
    )
    yield from making
