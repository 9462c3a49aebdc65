"""Views with any strides, in any framework."""

import numpy as np
from hypothesis import strategies as st


def small_integers(random, shape):
    return random.integers(-999, 999, shape).astype(np.float32)


@st.composite
def views(draw, shape, backwards, fill=small_integers):
    """A base array, and a function that takes a view of that shape from it, in any framework."""
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, 2, -1] if backwards else [1, 1, 2])) for _ in shape]
    margins = [draw(st.integers(0, 1)) for _ in shape]
    whole = [shape[axis] * abs(step) + margin for axis, step, margin in zip(order, steps, margins, strict=True)]
    base = fill(np.random.default_rng(draw(st.integers(0, 9))), whole)

    def view_of(array):
        array = array[(*(slice(m, None) for m in margins), ...)][(*(slice(None, None, s) for s in steps), ...)]
        inverse = np.argsort(order).tolist()
        return array.permute(inverse) if hasattr(array, "permute") else array.transpose(inverse)

    return base, view_of


def takes_negative_strides(kind):
    return not hasattr(kind.make(np.zeros(1)), "permute")
