"""OpenBLAS on Windows, by MinGW."""

from __future__ import annotations

from collections.abc import Iterator

from buildlib.plan.recipe import Build
from buildlib.plan.steps import Stage, Step, copy
from buildlib.systems import cmake


def by_cmake(b: Build, target: str | None) -> Iterator[Stage]:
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


def for_users(b: Build) -> Iterator[Step]:
    """MinGW's own DLLs, so that the install works without MinGW; and the import library as cl looks for it."""
    for dll in b.facts.mingw.runtime if b.facts.mingw else ():
        yield copy(dll, b.prefix / "bin" / b.facts.pure_path(dll).name)
    yield copy(b.prefix / "lib/libopenblas.dll.a", b.prefix / "lib/openblas.lib")
