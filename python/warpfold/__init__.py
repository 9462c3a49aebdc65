"""Exact reductions and element-wise kernels, with the same bits on every GPU and CPU.

Each function takes arrays of NumPy, PyTorch, CuPy or JAX without a copy. Its result is of their kind and on their
device, in order on their framework's current stream.

>>> wf.dot(np.float32([1e30, 1, -1e30]), np.float32([1, 1, 1]))
np.float32(1.0)
"""

import importlib.util

from . import _core
from ._accumulator import Accumulator
from ._arithmetic import abs, add, assign, cast, divide, fma, maximum, minimum, multiply, negate, sqrt, subtract
from ._conditions import (
    equal,
    greater,
    greater_equal,
    isnan,
    less,
    less_equal,
    logical_and,
    logical_not,
    logical_or,
    not_equal,
    where,
)
from ._core import CudaError, RankError
from ._elementary import erf, exp, gelu, leaky_relu, log, relu, sigmoid, silu, swish, tanh
from ._fuse import fuse
from ._matrices import matvec, outer, transpose
from ._nan_reductions import nanargmax, nanargmin, nanmax, nanmean, nanmin, nanstd, nansum, nanvar
from ._norms import layer_norm, log_softmax, normalize, rms_norm, softmax
from ._ranks import Shard
from ._reductions import argmax, argmin, cosine, dot, max, mean, min, norm, std, sum, var

# fmt: off
__all__ = [
    "Accumulator", "CudaError", "RankError", "Shard",
    "abs", "add", "argmax", "argmin", "assign", "cast", "cosine", "divide", "dot", "equal", "erf", "exp",
    "fma", "fuse", "gelu", "greater", "greater_equal", "isnan", "layer_norm", "leaky_relu", "less", "less_equal",
    "log", "log_softmax", "logical_and", "logical_not", "logical_or", "matvec", "max", "maximum", "mean", "min",
    "minimum", "multiply", "nanargmax", "nanargmin", "nanmax", "nanmean", "nanmin", "nanstd", "nansum", "nanvar",
    "negate", "norm", "normalize", "not_equal", "outer", "relu", "rms_norm", "sigmoid", "silu", "softmax", "sqrt",
    "std", "subtract", "sum", "swish", "tanh", "transpose", "var", "where",
]
# fmt: on

__version__: str = _core.version

# NVIDIA's wheels put NVRTC where the loader does not look.
for _folder in getattr(importlib.util.find_spec("nvidia"), "submodule_search_locations", None) or ():
    _core.look_for_compiler_in(_folder)
