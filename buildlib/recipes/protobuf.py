from __future__ import annotations

from collections.abc import Iterator

from buildlib.plan.recipe import Build, Choice, Cost, Recipe
from buildlib.plan.sources import Archive, Debian, Source
from buildlib.plan.steps import Stage, run, script, write
from buildlib.recipes.shipped import shipped
from buildlib.recipes.zlib import ZLIB_ON_WINDOWS
from buildlib.systems import autotools, cmake, compile_and_run
from buildlib.systems.cmake import with_cmake_code

SHA256_3_21 = "930c2c3b5ecc6c9c12615cf5ad93f1cd6e12d0aba862b572e076259970ac3a53"
SAMPLE = 'syntax = "proto3";\nmessage Sample {\n  string label = 1;\n  int32 count = 2;\n}\n'
# MinGW's gcc 5 refuses this constructor in the first form. It is no patch, since other hosts' keys need not change.
MEND_MUTEX = """\
path, wrong = "src/google/protobuf/stubs/mutex.h", b"constexpr WrappedMutex() {}"
with open(path, "rb") as file:
    text = file.read()
if wrong in text:
    with open(path, "wb") as file:
        file.write(text.replace(wrong, b"constexpr WrappedMutex() = default;"))
"""


class Protobuf(Recipe):
    """Protocol Buffers: protoc, and static libraries that can go into shared ones."""

    name = "protobuf"
    licence = "BSD-3-Clause"
    releases = {
        # The last that does not need Abseil.
        "3.21.12": Archive("https://github.com/protocolbuffers/protobuf/archive/v3.21.12.tar.gz", sha256=SHA256_3_21),
        # The release tarball has its `configure`; the tag's autogen.sh would download gmock.
        "3.1.0": Archive(
            "https://github.com/google/protobuf/releases/download/v3.1.0/protobuf-cpp-3.1.0.tar.gz",
            sha256="51ceea9957c875bdedeb1f64396b5b0f3864fe830eed6a2d9c066448373ea2d6",
        ),
    }
    needs = [ZLIB_ON_WINDOWS]
    options = {"unity": True}  # compiles sources in batches, at the `debian-12` pins
    system_packages = ["zlib1g-dev"]

    def source(self, b: Choice) -> Source | None:
        if b.pins == "debian-12" and b.version == "3.21.12":
            return Debian("protobuf", "protobuf_3.21.12.orig.tar.gz", sha256=SHA256_3_21)
        return super().source(b)

    def cost(self, b: Choice) -> Cost:
        return Cost(cpu_seconds=155 if _is_batched(b) else 416, disk_mb=100, memory_mb=450)

    def stages(self, b: Build) -> Iterator[Stage]:
        if b.at_least("3.21") or b.facts.windows:
            making = cmake(
                b,
                None if b.at_least("3.21") else b.source / "cmake",
                protobuf_BUILD_TESTS=False,
                protobuf_BUILD_SHARED_LIBS=False,
                protobuf_WITH_ZLIB=True,
                # Left on, it links a C runtime that no other library here uses.
                protobuf_MSVC_STATIC_RUNTIME=False if b.facts.msvc else None,
            )
            configure, *rest = with_cmake_code(b, making, shipped("protobuf_unity.cmake")) if _is_batched(b) else making
            if b.version == "3.21.12" and b.facts.windows and not b.facts.msvc:
                configure = configure.then(script({"mend_mutex.py": MEND_MUTEX}))
            yield from (configure, *rest)
        else:
            yield from autotools(b, "CFLAGS=-fPIC", "CXXFLAGS=-fPIC", "--disable-shared", "--with-zlib")
        libraries = ["libprotobuf"] if b.facts.msvc else ["protobuf", "pthread"]
        yield Stage(
            "check",
            write(b.scratch / "sample.proto", SAMPLE),
            run(b.prefix / "bin/protoc", "--cpp_out=.", "sample.proto", cwd=b.scratch),
            *compile_and_run(b, "check.cpp", shipped("protobuf_check.cpp"), *libraries, flags=["-std=c++11"]),
        )


def _is_batched(b: Choice) -> bool:
    return bool(b.options["unity"]) and b.pins == "debian-12" and not b.facts.windows
