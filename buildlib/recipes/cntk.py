from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from buildlib.plan.facts import Facts
from buildlib.plan.recipe import Build, Choice, Need, Recipe
from buildlib.plan.sources import Git, Source
from buildlib.plan.steps import Stage, Step, Text, copy, run
from buildlib.recipes import cntk_links, cntk_windows
from buildlib.recipes.boost import Boost
from buildlib.recipes.cub import CUB
from buildlib.recipes.gpu import cuda_arch, gpu_defaults
from buildlib.recipes.libzip import Libzip
from buildlib.recipes.openblas import OpenBLAS
from buildlib.recipes.opencv import OpenCV
from buildlib.recipes.protobuf import Protobuf
from buildlib.systems.make import run_make

TUTORIAL = "Tutorials/HelloWorld-LogisticRegression"
BOOST = Need(Boost, options={"libraries": ["filesystem", "system", "test"], "link": ["shared"]})
OPENCV = Need(OpenCV, options={"modules": ["core", "imgcodecs", "imgproc"]})


class CNTK(Recipe):
    """Microsoft's Cognitive Toolkit."""

    name = "cntk"
    licence = "MIT"
    # Its one submodule serves only --asgd.
    releases = {"2.5": Git("https://github.com/microsoft/CNTK", "v2.5", submodules=False)}
    needs = [
        Need(OpenBLAS, options={"lapack": True}, when=lambda b: not b.facts.windows),
        Libzip,
        BOOST,
        CUB,
        Protobuf,
        OPENCV,
        *map(cntk_windows.at_its_version, (BOOST, Need(CUB), Need(Protobuf), OPENCV)),
    ]
    options = {"cuda": False, "cuda_arch": ""}
    tools = ["c++", "git"]
    system_packages = ["zlib1g-dev"]

    def defaults(self, facts: Facts) -> Mapping[str, Any]:
        return {} if facts.windows and not cntk_windows.has_its_cuda(facts) else gpu_defaults(facts)

    def source(self, b: Choice) -> Source | None:
        if _for_arm(b) and b.version == "2.5":
            return Git("https://github.com/nglee/CNTK", "v2.5_tx1", submodules=False)
        return super().source(b)

    def extra_sources(self, b: Choice) -> dict[str, Source]:
        return {"mkl": cntk_windows.MKL} if b.facts.windows else {}

    def stages(self, b: Build) -> Iterator[Stage]:
        if b.facts.windows:
            *making, install = cntk_windows.stages(b)
            yield from (*making, install.then(copy(TUTORIAL, b.prefix / TUTORIAL)), Stage("check", *_tutorial(b)))
            return
        top, cuda = b.source / "build/release", b.options["cuda"]
        if b.pins != "jetpack-3.2":
            b.note("cntk: real CNTK is not known to compile outside the jetpack-3.2 pins.")
        links, flags = cntk_links.for_cuda(b) if cuda else ([], [])
        flags += [
            f"--with-{name}={b.dep(name).prefix}" for name in ("openblas", "boost", "protobuf", "opencv", "libzip")
        ]
        # configure drops the GPU without an error if it misses any one file.
        kept = {"CUDA_PATH=": "configure dropped the GPU"} if cuda else {}
        yield Stage("links", *cntk_links.for_mpi(b), *links)
        yield Stage(
            "configure",
            run(
                "../../configure",
                "--asgd=no",
                f"--cuda={'yes' if cuda else 'no'}",
                f"--with-mpi={b.prefix / 'mpi'}",
                *flags,
                cwd=top,
            ),
            run("cat", "Config.make", cwd=top, expect=kept),
        )
        variables: dict[str, Text] = {"BUILD_TOP": top, **({"SSE_FLAGS": ""} if _for_arm(b) else {})}
        # mpic++ must wrap the compiler that built the libraries.
        variables |= {"OMPI_CXX": b.tool("c++"), "MPICH_CXX": b.tool("c++")}
        if cuda:
            arch = cuda_arch(b)
            # The backslashes are for make's shell; nvcc must get the quotes.
            variables["GENCODE_FLAGS"] = f'-gencode arch=compute_{arch},code=\\"sm_{arch},compute_{arch}\\"'
        yield Stage("build", run_make(b, "all", **variables))
        yield Stage(
            "install",
            *(copy(top / folder, b.prefix / folder) for folder in ("bin", "lib")),
            copy(TUTORIAL, b.prefix / TUTORIAL),
        )
        yield Stage("check", *_tutorial(b))


def _for_arm(b: Choice) -> bool:
    return b.facts.arch == "aarch64" or b.pins == "jetpack-3.2"


def _tutorial(b: Build) -> Iterator[Step]:
    """Train the logistic regression on the CPU, then on the GPU. It writes where it runs, so each gets a copy."""
    trained = {"Finished Epoch": "CNTK did not train", "COMPLETED": "CNTK did not finish"}
    devices: dict[str, tuple[list[str], dict[str, str]]] = {"cpu": ([], {})}
    if b.options["cuda"]:
        devices["gpu"] = ["deviceId=auto"], {"Using GPU": "CNTK fell back to the CPU"}
    env = {} if b.facts.windows else {"LD_LIBRARY_PATH": b.prefix / "lib"}  # NVML is not on every binary's run path
    for device, (flags, proof) in devices.items():
        yield copy(b.prefix / TUTORIAL, b.scratch / device)
        command: list[Text] = [b.prefix / "bin/cntk", "configFile=lr_bs.cntk", "makeMode=false", *flags]
        yield run(*command, cwd=b.scratch / device, env=env, expect=trained | proof)
