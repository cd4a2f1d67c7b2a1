"""The engine's rows as observations. "The encodings" in the arena's docs/formats.md has the layouts."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

Observations = NDArray[Any]
Flags = NDArray[np.bool_]

#: By encoding. The bytes are signed, so that Gymnasium's wrappers can rescale them to lie between -1 and 1.
DTYPES: dict[int, Any] = {1: np.float32, 2: np.int8}
#: By encoding: the places of `toCall`, `canRaise` and `isBringIn`.
_CHOICES = {1: (66, 70, 71), 2: (65, 66, 67)}


def batch_layout(count: int, paid: int, encoding: int, used: int) -> np.dtype[np.void]:
    """How the engine sends so many hands, each with `paid` rewards and `used` numbers of its observation."""
    fields = [("rewards", "f8", (count, paid)), ("seen", DTYPES[encoding], (count, used))]
    return np.dtype([*fields, ("actors", "u1", (count,)), ("ended", "?", (count,))])


def padded(rows: Observations, length: int) -> Observations:
    """A new array of whole observations. The engine sends only the part of each that the table's size uses."""
    if rows.shape[1] == length:
        return rows.copy()
    observations = np.zeros((len(rows), length), rows.dtype)
    observations[:, : rows.shape[1]] = rows
    return observations


def legal_actions(rows: Observations, encoding: int) -> Flags:
    """For each row, whether a fold, a call and a raise are played as that. Any other counts as a call."""
    to_call, can_raise, is_bring_in = _CHOICES[encoding]
    mask = np.ones((len(rows), 3), np.bool_)
    mask[:, 0] = (rows[:, to_call] > 0) & (rows[:, is_bring_in] == 0)
    mask[:, 2] = rows[:, can_raise] > 0
    return mask
