"""Takes the labels off pandas operands, and puts them on element-wise results."""

from typing import Any

import numpy as np
import pandas as pd

from ._types import Entry


def _values(labelled: Any) -> Any:
    """Read-only, since it may be a copy, and a result written there would be lost."""
    values = labelled.to_numpy().view()
    values.flags.writeable = False
    return values


def intercept(entry: Entry, settings: Any, operands: tuple[Any, ...]) -> Any:
    labelled = [x for x in operands if isinstance(x, pd.Series | pd.DataFrame)]
    plain = tuple(_values(x) if isinstance(x, pd.Series | pd.DataFrame) else x for x in operands)
    model = max(labelled, key=lambda x: x.ndim)
    # These two move labels to other axes.
    if settings[0] in ("outer", "transpose"):
        return entry(settings, plain)
    for other in labelled:
        if not all(a.equals(b) for a, b in zip(reversed(model.axes), reversed(other.axes), strict=False)):
            raise ValueError("warpfold: the operands have different labels; align them, or pass their to_numpy()")

    def relabelled(result: Any) -> Any:
        if not isinstance(result, np.ndarray) or result.shape != model.shape or any(result is x for x in operands):
            return result
        if result.ndim < max(map(np.ndim, plain)):  # what a reduction has left
            return result
        if model.ndim == 2:
            return pd.DataFrame(result, index=model.index, columns=model.columns, copy=False)
        name = model.name if len({x.name for x in labelled}) == 1 else None
        return pd.Series(result, index=model.index, name=name, copy=False)

    answer = entry(settings, plain)
    return tuple(map(relabelled, answer)) if isinstance(answer, tuple) else relabelled(answer)
