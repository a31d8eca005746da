"""Which ready-made libmxnet a host gets, and what that asks of its CUDA."""

from __future__ import annotations

from pathlib import PurePath

from buildlib.errors import BuildError
from buildlib.plan import matrices
from buildlib.plan.facts import Facts, numbers
from buildlib.plan.recipe import Choice
from buildlib.plan.sources import Source
from buildlib.recipes import mxnet_wheels


def wheel_for(b: Choice, gpu: bool) -> Source:
    facts, platform = b.facts, f"{b.facts.system}-{b.facts.arch}"
    fitting = mxnet_wheels.for_gpu(facts) if gpu else mxnet_wheels.for_cpu(facts)
    wheel = next((each for each in fitting if each.version == b.version), None)
    if not wheel and gpu and not fitting:
        made = sorted({each.cuda for each in mxnet_wheels.wheels(facts) if each.cuda})
        listed = ", ".join(f"{major}.{minor}" for major, minor in made)
        fix = f"Install CUDA {listed}; or " if made else "Use "
        fix += "--set mxnet.from=source, or --set mxnet.cuda=false."
        raise BuildError("version-mismatch", f"mxnet has no GPU wheel for this host: {_why_no_gpu(b)}.", fix)
    if not wheel:
        versions = "".join(f"--version {version}, " for version in dict.fromkeys(each.version for each in fitting))
        summary = f"mxnet {b.version} has no {'GPU' if gpu else 'CPU'} wheel that fits this {platform} host."
        raise BuildError(
            "unknown-version", summary, f"Use {versions}--set mxnet.from=source, or give one with --source."
        )
    if wheel.cuda and facts.cuda:
        needs = "" if facts.windows else " It loads the system's cuDNN and NCCL."
        b.note(
            f"mxnet: taking the GPU wheel {wheel.source.project} {wheel.version}, for CUDA {facts.cuda.version}.{needs}"
        )
    else:
        why = _why_no_gpu(b) if str(b.options["cuda"]).lower() == "auto" else "mxnet.cuda is false"
        b.note(f"mxnet: taking the CPU wheel {wheel.version}, since {why}.")
    return wheel.source


def _why_no_gpu(b: Choice) -> str:
    if not b.facts.cuda:
        return "no CUDA toolkit was found"
    found, made = numbers(b.facts.cuda.version)[:2], [each.cuda for each in mxnet_wheels.wheels(b.facts) if each.cuda]
    if fitting := mxnet_wheels.for_gpu(b.facts):
        return f"the GPU wheel for this CUDA is of version {fitting[0].version}" if b.facts.gpu else "no GPU was found"
    if made and not min(made) <= found <= max(made):
        return f"CUDA {b.facts.cuda.version} is too {'old' if found < min(made) else 'new'} for every wheel"
    return f"no wheel was made for CUDA {b.facts.cuda.version} on {b.facts.system}-{b.facts.arch}"


def require_cuda(b: Choice) -> None:
    """What a ready-made binary needs. It needs no compiler, so `b.cuda_root()` would ask too much."""
    cuda, gpu = b.facts.cuda, b.facts.gpu
    row = matrices.cuda(cuda.version) if cuda else None
    if cuda and numbers(cuda.version) < (8,):
        fix = "Install CUDA 8.0 or later, or --set mxnet.cuda=false."
        b.problem("version-mismatch", f"CUDA {cuda.version} is too old for MXNet's binaries.", fix)
    if not gpu:
        fix = "Install NVIDIA's driver, or --set mxnet.cuda=false."
        b.problem("missing-library", "mxnet is to use a GPU, but none was found.", fix)
    elif cuda and row and gpu.driver:
        least = row.windows_driver if b.facts.windows else row.linux_driver
        if numbers(gpu.driver) < numbers(least):
            message = f"The driver {gpu.driver} is too old for CUDA {cuda.version}."
            b.problem("cuda-driver-mismatch", message, f"Install {least} or later, or --set mxnet.cuda=false.")


def nvidia_folders(facts: Facts) -> list[PurePath]:
    cudnn = [facts.pure_path(facts.cudnn.dlls)] if facts.cudnn and facts.cudnn.dlls else []
    toolkits = (facts.pure_path(each.root, "bin") for each in (facts.cuda, *facts.cudas) if each)
    return list(dict.fromkeys([*cudnn, *toolkits]))
