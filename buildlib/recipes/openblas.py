from __future__ import annotations

from collections.abc import Iterator
from pathlib import PurePath

from buildlib.plan.environment import use_toolchain
from buildlib.plan.facts import MINGW
from buildlib.plan.recipe import Build, Choice, Cost, Recipe
from buildlib.plan.sources import Archive, Debian, Source
from buildlib.plan.steps import Stage, Step, Text, copy, remove, write
from buildlib.recipes.shipped import shipped
from buildlib.systems import cmake, compile_and_run
from buildlib.systems.make import run_make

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
        return Cost(cpu_seconds=307 * (2 if b.options["lapack"] else 1), disk_mb=250)  # LAPACK about doubles it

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
        *making, install = _by_cmake(b, target) if b.facts.windows and b.at_least("0.3") else _by_make(b, settings)
        yield from (*making, install.then(*_for_windows_users(b)) if b.facts.windows else install)
        code, flags = shipped("openblas_check.c"), ["-DWITH_LAPACK"] if lapack else []
        yield Stage("check", *compile_and_run(b, "check.c", code, "openblas", flags=flags))


def _target(b: Build) -> str | None:
    return "SKYLAKEX" if b.facts.avx512 and b.at_least("0.3") else TARGETS.get(b.facts.cpu)


def _by_make(b: Build, settings: dict[str, Text]) -> Iterator[Stage]:
    for tool in ("perl", "sh") if b.facts.windows else ("perl",):
        b.tool(tool)  # the Makefiles run it; on Windows both come with Git
    if "lapack" in b.extras:
        yield from _with_outside_lapack(b, b.extra("lapack"), settings)
    else:
        yield Stage("build", *_blas(b, settings), *(run_make(b, goal, **settings) for goal in ("netlib", "shared")))
        yield Stage("install", run_make(b, "install", PREFIX=b.prefix, **settings))


def _blas(b: Build, settings: dict[str, Text]) -> list[Step]:
    compiler = b.facts.tools.get("cc")
    if b.version != "0.3.21" or (compiler and "clang" in compiler.banner):
        return [run_make(b, "libs", **settings)]
    return [
        write("precompile.mk", shipped("openblas_precompile.mk")),
        run_make(b, "-f", "precompile.mk", "precompiled", **settings),
        # Named without its folder, so that ccache takes it for a plain header.
        run_make(b, "libs", COMMON_OPT="-O2 -include first.h", **settings),
        remove("first.h.gch"),
    ]


def _by_cmake(b: Build, target: str | None) -> Iterator[Stage]:
    """This needs no sh and no perl."""
    lapack = b.options["lapack"]
    if lapack and b.version == "0.3.21":
        message = "Debian's tarball of OpenBLAS 0.3.21 has no LAPACK, and on Windows none can be added."
        b.problem("bad-option", message, "--set openblas.lapack=false, or choose another version.")
    *making, install = cmake(
        b,
        TARGET=target,
        CMAKE_Fortran_COMPILER=b.tool("fortran") if lapack else None,
        BUILD_WITHOUT_LAPACK=not lapack,
        NOFORTRAN=not lapack,
        NUM_THREADS=b.options["threads"],
        USE_THREAD=1,
        BUILD_SHARED_LIBS=True,
        BUILD_TESTING=False,
        # Thousands of objects do not fit on one command line.
        CMAKE_NINJA_FORCE_RESPONSE_FILE=True,
    )
    yield from (*making, install.then(copy(b.prefix / "include/openblas", b.prefix / "include", pattern="*.h")))


def _for_windows_users(b: Build) -> Iterator[Step]:
    """MinGW's own DLLs, so that the install works without MinGW; and the import library as cl looks for it."""
    for dll in b.facts.mingw.runtime if b.facts.mingw else ():
        yield copy(dll, b.prefix / "bin" / b.facts.pure_path(dll).name)
    yield copy(b.prefix / "lib/libopenblas.dll.a", b.prefix / "lib/openblas.lib")


def _with_outside_lapack(b: Build, lapack: PurePath, settings: dict[str, Text]) -> Iterator[Stage]:
    """Link the reference LAPACK and LAPACKE into libopenblas.so, since CNTK links nothing else."""
    archives = " ".join(str(lapack / name) for name in ("liblapack.a", "liblapacke.a", "libtmglib.a"))
    # OpenBLAS comes first, so its tuned routines win over their twins.
    extra = (
        f"-Wl,--allow-multiple-definition,--whole-archive {archives} -Wl,--no-whole-archive -lgfortran -lm -lpthread"
    )
    yield Stage(
        "build",
        *_blas(b, settings),
        *_reference_lapack(b, lapack),
        run_make(b, "shared", EXTRALIB=extra, **settings),
    )
    yield Stage(
        "install",
        # The static library would lack LAPACK.
        run_make(b, "install", PREFIX=b.prefix, NO_STATIC=1, NO_LAPACKE=1, **settings),
        copy(lapack / "LAPACKE/include", b.prefix / "include", pattern="*.h"),
    )


def _reference_lapack(b: Build, lapack: PurePath) -> list[Step]:
    config = {
        "CC": b.tool("cc"),
        "CFLAGS": "-O2 -fPIC",
        "FC": b.tool("fortran"),
        "FFLAGS": "-O2 -fPIC -frecursive",
        "FFLAGS_NOOPT": "-O0 -fPIC -frecursive",
        "ARFLAGS": "cr",
        "RANLIB": "ranlib",
        "TIMER": "INT_ETIME",
        "BUILD_DEPRECATED": "Yes",
        "LAPACKE_WITH_TMG": "Yes",  # OpenBLAS exports the matrix generators too
        "TMGLIB": "$(TOPSRCDIR)/libtmglib.a",
        "LAPACKLIB": "$(TOPSRCDIR)/liblapack.a",
        "LAPACKELIB": "$(TOPSRCDIR)/liblapacke.a",
    }
    return [
        write(lapack / "make.inc", "".join(f"{name} = {value}\n" for name, value in config.items())),
        run_make(b, "-C", lapack / "LAPACKE", "include/lapacke_mangling.h"),
        write(lapack / "LAPACKE/src/batches.mk", shipped("lapacke_batches.mk")),
        run_make(b, "-C", lapack / "LAPACKE/src", "-f", "Makefile", "-f", "batches.mk", "batches"),
        run_make(b, "-C", lapack, "lapacklib", "tmglib"),
    ]
