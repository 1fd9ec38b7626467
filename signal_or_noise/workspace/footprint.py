"""How much memory an object keeps alive."""

import gc
import sys
from collections.abc import Hashable
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import numpy as np
import pyarrow as pa

_SAMPLE = 48
_SHARED_FROM = 4096
_SCALARS = (str, bytes, int, float)


def footprint(root: object, *, beyond: tuple[type, ...] = ()) -> dict[Hashable, int]:
    """Bytes by buffer, so that one which two objects share can be counted once.

    Long collections are measured on a sample. Objects of the types `beyond` are not entered.
    """
    buffers: dict[Hashable, int] = {}
    seen: dict[int, object] = {}
    small, stack = 0.0, [(root, 1.0)]
    while stack:
        value, weight = stack.pop()
        if id(value) in seen or isinstance(value, (type, ModuleType, BuiltinFunctionType, *beyond)):
            continue
        seen[id(value)] = value
        for address, size in _own_memory(value):
            if size >= _SHARED_FROM:
                buffers[address] = max(buffers.get(address, 0), int(size * weight))
            else:
                small += size * weight
        parts = _parts(value)
        step = max(len(parts) // _SAMPLE, 1)
        stack += [(part, weight * step) for part in parts[::step]]
    return buffers | {object(): int(small)}


def _own_memory(value: Any) -> list[tuple[int, int]]:
    if isinstance(value, np.ndarray):
        return [] if isinstance(value.base, np.ndarray) else [(value.ctypes.data, value.nbytes)]
    if isinstance(value, pa.ChunkedArray):
        return [part for chunk in value.chunks for part in _own_memory(chunk)]
    if isinstance(value, pa.Array):
        return [(buffer.address, buffer.size) for buffer in value.buffers() if buffer]
    return [(id(value), sys.getsizeof(value) if type(value).__module__ == "builtins" else 64)]


def _parts(value: Any) -> Any:
    if isinstance(value, _SCALARS):
        return ()
    if isinstance(value, np.ndarray):
        if isinstance(value.base, np.ndarray):
            return (value.base,)
        return value.ravel("K") if value.dtype == object else ()
    if isinstance(value, FunctionType):
        return (value.__closure__, value.__defaults__)  # not its globals, which lead to every module
    if isinstance(value, dict):
        return (list(value), list(value.values())) if len(value) > _SAMPLE else gc.get_referents(value)
    return value if isinstance(value, list | tuple) else gc.get_referents(value)
