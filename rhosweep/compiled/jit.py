"""Compiler flags, and a cache of compiled code that many nodes can share.

numba's own cache misses edits to callees in other files, and two writers can corrupt it. So each
entry point has a folder named after all that its code depends on, which one process fills in
private and publishes by rename. Nothing writes to a published folder.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from rhosweep.machine import kernel_hash

Function = TypeVar("Function", bound=Callable[..., Any])

# No fast-math: NaN means missing, and generators must round as Java does.
# No runtime: kernels neither allocate arrays nor count references.
_FLAGS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SETTINGS: dict[str, Any] = {
    # Kernels spell their vectors out, and their loops are too short for the vectoriser's set-up.
    "LOOP_VECTORIZE": False,
    # Users set these for their own code. Kernels cannot run as Python, nor be cached elsewhere.
    "DISABLE_JIT": False,
    "CACHE_LOCATOR_CLASSES": "",
}
# Code built for one debugging session must not be timed ever after.
_SETTINGS_IN_KEY = (
    *("OPT", "BOUNDSCHECK", "DEBUGINFO_DEFAULT", "SLP_VECTORIZE"),
    *("CPU_NAME", "CPU_FEATURES", "ENABLE_AVX"),
)


class _LinkOnly(JITCodeLibrary):
    """A helper runs only inside an entry point. Compiling it alone too would double the wait."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        # Keep the code for linking, and give the JIT only the variables that numba sets afterwards.
        self._finalized = True
        variables = self._get_module_for_linking().global_variables
        environments = "\n".join(str(found) for found in variables if "NumbaEnv" in found.name)
        self._final_module = llvmlite.binding.parse_assembly(environments)
        super()._finalize_final_module()


class _HelperCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        super().__init__(typing, target, _LinkOnly(target.codegen(), "helper"), *rest)


class _Helper(CPUDispatcher):
    """Takes any signed integer as int64: numba would compile anew for each width and constant."""

    def get_call_template(self, kinds: Any, keywords: Any) -> Any:
        plain = [types.unliteral(kind) for kind in kinds]
        wide = [types.int64 if kind in types.signed_domain else kind for kind in plain]
        return super().get_call_template(tuple(wide), keywords)


def kernel(function: Function, forceinline: bool = False) -> Function:
    """Compile `function` as part of the kernels that call it. Python cannot call it."""
    options = {"nopython": True, "no_cpython_wrapper": True, "forceinline": forceinline, **_FLAGS}
    return cast(Function, _Helper(function, targetoptions=options, pipeline_class=_HelperCompiler))


def inlined(function: Function) -> Function:
    """Like `kernel`, for a small helper that must leave no call behind."""
    return kernel(function, forceinline=True)


def entry_point(*argument_types: Any) -> Callable[[Function], Callable[[], Function]]:
    """Turn a function into a loader of its compiled form, which releases the GIL.

    The loader compiles, or reads the cache, on its first call: make that call off the clock.
    The function may call kernels of its own package and of `rhosweep.compiled` only, since
    those are the sources that name its cache.
    """
    return lambda function: functools.cache(lambda: _load(function, argument_types))


def cache_root() -> Path:
    """Where compiled kernels are kept."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(os.environ.get("RHOSWEEP_CACHE") or Path(user_cache, "rhosweep"))


def _load(function: Function, argument_types: tuple[Any, ...]) -> Function:
    published = cache_root() / f"{function.__name__}-{_cache_key(function, argument_types)}"
    if os.path.isdir(published):  # noqa: PTH112
        try:
            # numba reads no folder that it cannot write to, and some nodes mount homes read-only.
            with tempfile.TemporaryDirectory(prefix="rhosweep-kernel-") as copy:
                for file in published.glob("*/*"):
                    Path(copy, file.parent.name).mkdir(exist_ok=True)
                    shutil.copyfile(file, Path(copy, file.parent.name, file.name))
                return _compile(function, argument_types, Path(copy))
        except (EOFError, OSError, pickle.UnpicklingError):
            # A node that crashed or a full disk can leave short files.
            shutil.rmtree(published, ignore_errors=True)
    try:
        published.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".filling-", dir=published.parent) as private:
            filling = Path(private, "cache")
            compiled = _compile(function, argument_types, filling)
            with contextlib.suppress(OSError):  # Another process was first.
                filling.rename(published)
            return compiled
    except OSError:
        return _compile(function, argument_types, None)


def _compile(function: Function, argument_types: tuple[Any, ...], cache: Path | None) -> Function:
    with _configured(CACHE_DIR=str(cache or ""), **_SETTINGS):
        jit = numba.njit([argument_types], cache=cache is not None, nogil=True, **_FLAGS)
        return cast(Function, jit(function))


@contextlib.contextmanager
def _configured(**values: Any) -> Iterator[None]:
    """Change numba's settings for our compilation only."""
    with global_compiler_lock:
        # numba would otherwise take up a changed environment in mid-compilation, over `values`.
        numba.config.reload_config()
        users = {name: getattr(numba.config, name) for name in values}
        vars(numba.config).update(values)
        try:
            yield
        finally:
            vars(numba.config).update(users)


def _cache_key(function: Function, argument_types: tuple[Any, ...]) -> str:
    package = function.__module__.rpartition(".")[0]
    parts = (
        kernel_hash(package),
        function.__code__.co_filename,  # numba files an entry under its source's folder.
        str(argument_types),
        numba.__version__,
        sys.implementation.cache_tag,
        [getattr(numba.config, name) for name in _SETTINGS_IN_KEY],
        llvmlite.binding.get_host_cpu_name(),
        llvmlite.binding.get_host_cpu_features().flatten(),
    )
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]
