"""Checks what callers hand in, and says what is wrong with it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

MOST_ENVS = 65_536

#: A preset's name, or settings as in a config.
Rules = Union[str, Mapping[str, Any], None]


def _is_whole(value: object) -> bool:
    return isinstance(value, (int, np.integer)) and not isinstance(value, bool)


def checked_count(name: str, count: int, least: int, most: int) -> int:
    if _is_whole(count) and least <= count <= most:
        return int(count)
    raise ValueError(f"{name} must be a whole number from {least} to {most:,}, not {count!r}")


def checked_encoding(encoding: int) -> int:
    if _is_whole(encoding) and encoding in (1, 2):
        return int(encoding)
    raise ValueError(f"an encoding is 1 or 2, not {encoding!r}")


def checked_seed(seed: int | None, options: dict[str, Any] | None = None) -> int | None:
    if options:
        raise ValueError(f"reset takes no options, and was given {', '.join(map(repr, options))}")
    if seed is not None and not (_is_whole(seed) and seed >= 0):
        raise ValueError(f"a seed is one whole number from 0, which deals every table, not {seed!r}")
    return None if seed is None else int(seed)


def checked_actions(actions: ArrayLike, shape: tuple[int, ...], each: str = "table") -> NDArray[np.uint8]:
    array = np.asarray(actions)
    if array.shape != shape:
        wanted = f"one action for each {each}, in shape {shape}" if shape else "one action"
        raise ValueError(f"step takes {wanted}, not shape {array.shape}")
    if array.dtype.kind not in "iu" and array.size > 0:
        raise TypeError(f"an action is a whole number: 0, 1 or 2 for fold, call or raise, not {array.dtype}")
    wrong = (array < 0) | (array > 2)
    if wrong.any():
        place = f" (at {each} {wrong.argmax()})" if shape else ""
        raise ValueError(f"an action is 0, 1 or 2 for fold, call or raise, not {array[wrong][0]}{place}")
    return array.astype(np.uint8)


def config_of(rules: Rules, start: Sequence[str] | None, adjusted: bool, **others: object) -> dict[str, object]:
    """Part of an experiment's config, which the engine checks as it checks any other."""
    if not isinstance(adjusted, (bool, np.bool_)):
        raise TypeError(f"adjusted is True or False, not {adjusted!r}")
    config = {"rules": rules, "start": start, "estimator": "adjusted" if adjusted else "plain", **others}
    return {key: value for key, value in config.items() if value is not None}
