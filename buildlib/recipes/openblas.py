from __future__ import annotations

from collections.abc import Iterator

from buildlib.plan.environment import use_toolchain
from buildlib.plan.facts import MINGW
from buildlib.plan.recipe import Build, Choice, Cost, Recipe
from buildlib.plan.sources import Archive, Debian, Source
from buildlib.plan.steps import Stage, Text
from buildlib.recipes import openblas_make, openblas_windows
from buildlib.recipes.shipped import shipped
from buildlib.systems import compile_and_run

TARGETS = {
    "haswell": "HASWELL",
    "sandybridge": "SANDYBRIDGE",
    "nehalem": "NEHALEM",
    "x86_64": "PRESCOTT",
    "cortex-a57": "CORTEXA57",
    "armv8": "ARMV8",
}
LAPACK = Debian(
    "lapack", "lapack_3.11.0.orig.tar.gz", sha256="4b9ba79bfd4921ca820e83979db76ab3363155709444a787979e81c22285ffa9"
)


class OpenBLAS(Recipe):
    """OpenBLAS, with LAPACK and LAPACKE, tuned for the host's CPU."""

    name = "openblas"
    licence = "BSD-3-Clause"
    releases = {
        "0.3.30": Archive(
            "https://github.com/OpenMathLib/OpenBLAS/releases/download/v0.3.30/OpenBLAS-0.3.30.tar.gz",
            sha256="27342cff518646afb4c2b976d809102e368957974c250a25ccc965e53063c95d",
        ),
        "0.3.21": Debian(
            "openblas",
            "openblas_0.3.21+ds.orig.tar.xz",
            sha256="bbec5cca61c8033b2d57aaecde205d709323a0b35a5f193290081dbb3826848a",
        ),
        "0.2.20": Archive(
            "https://github.com/xianyi/OpenBLAS/archive/v0.2.20.tar.gz",
            sha256="5ef38b15d9c652985774869efd548b8e3e972e1e99475c673b25537ed7bcf394",
        ),
        "0.2.18": Archive(
            "https://github.com/xianyi/OpenBLAS/archive/v0.2.18.tar.gz",
            sha256="7d9f8d4ea4a65ab68088f3bb557f03a7ac9cb5036ef2ba30546c3a28774a4112",
        ),
    }
    options = {"lapack": True, "target": "", "threads": 64}

    def extra_sources(self, b: Choice) -> dict[str, Source]:
        # Debian strips LAPACK from this tarball.
        return {"lapack": LAPACK} if b.options["lapack"] and b.version == "0.3.21" and not b.facts.windows else {}

    def cost(self, b: Choice) -> Cost:
        return Cost(cpu_seconds=307 * (2 if b.options["lapack"] else 1), disk_mb=300)  # LAPACK about doubles the time

    def stages(self, b: Build) -> Iterator[Stage]:
        b = use_toolchain(b, MINGW)  # Visual Studio can assemble none of the fast kernels
        lapack, target = b.options["lapack"], b.options["target"].upper() or _target(b)
        settings: dict[str, Text] = {
            **({"TARGET": target} if target else {}),
            "CC": b.tool("cc"),
            **({"FC": b.tool("fortran")} if lapack else {"NO_LAPACK": 1, "NOFORTRAN": 1}),
            "NUM_THREADS": b.options["threads"],  # or the limit is the build machine's core count
            "USE_THREAD": 1,  # or one core at build time means no threads ever
            "MAKE_NB_JOBS": -1,  # or each sub-make leaves the jobserver
        }
        *making, install = (
            openblas_windows.by_cmake(b, target)
            if b.facts.windows and b.at_least("0.3")
            else openblas_make.stages(b, settings)
        )
        yield from (*making, install.then(*openblas_windows.for_users(b)) if b.facts.windows else install)
        code, flags = shipped("openblas_check.c"), ["-DWITH_LAPACK"] if lapack else []
        yield Stage("check", *compile_and_run(b, "check.c", code, "openblas", flags=flags))


def _target(b: Build) -> str | None:
    return "SKYLAKEX" if b.facts.avx512 and b.at_least("0.3") else TARGETS.get(b.facts.cpu)
