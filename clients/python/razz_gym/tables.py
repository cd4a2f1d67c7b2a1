"""Tables in one engine, at each of which a learner meets opponents. Every environment is a face on these."""

from __future__ import annotations

import os
import struct
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Callable, Union

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arguments import checked_actions, checked_encoding
from .engine import Engine, OpponentFault
from .observations import DTYPES, Flags, Observations, batch_layout, legal_actions, padded

#: From a batch of observations to an action for each, or to a row of three weights for each.
Policy = Callable[[Observations], ArrayLike]
#: An entry, as in a config's `bots`, or a function.
Opponent = Union[str, "os.PathLike[str]", Mapping[str, Any], Policy]
#: For each other seat: an opponent, or a pool from which one is drawn for each match.
Opponents = Sequence[Union[Opponent, Sequence[Opponent]]]

_STEP, _RESET, _ANSWER, _DESCRIBE = range(4)
#: In place of an action: the table stays as it is.
STAY = 3


class Tables:
    """Its arrays are views of the engine's last reply, and the next one overwrites them."""

    def __init__(self, place: str, count: int, opponents: Opponents, encoding: int, config: dict[str, object]) -> None:
        self._encoding = checked_encoding(encoding)
        pools = _pools(opponents)
        listed = [opponent for pool in pools for opponent in pool]
        # By entry. The learner is entry 0.
        self._functions = {entry: each for entry, each in enumerate(listed, 1) if callable(each)}
        request = {
            "tables": count,
            "learners": 1,
            "encoding": self._encoding,
            "pools": [len(pool) for pool in pools],
            "functions": list(self._functions),
            "config": {
                **config,
                "bots": [_held(entry) if callable(each) else each for entry, each in enumerate(listed, 1)],
            },
        }
        self.engine = Engine(place, request)
        ready = self.engine.ready
        with self.engine.exchange():
            self._stream = self.engine.connect(ready["address"])
        #: The most steps that one hand can take.
        self.most_steps: int = ready["mostSteps"]
        self._length: int = ready["length"]
        dtype = DTYPES[self._encoding]
        self.observation_space = gymnasium.spaces.Box(0, np.full(self._length, ready["bounds"], dtype), dtype=dtype)
        layout = batch_layout(count, 1, self._encoding, ready["used"])
        self._reply = memoryview(bytearray(layout.itemsize))
        reply = np.frombuffer(self._reply, layout)
        self.rewards: NDArray[np.float64] = reply["rewards"][0, :, 0]
        self.ended: Flags = reply["ended"][0]
        self._actors: NDArray[np.uint8] = reply["actors"][0]
        self._seen: Observations = reply["seen"][0]
        self._random = np.random.default_rng()
        self._has_begun = False

    def observations(self, blank: Flags | None = None) -> Observations:
        """A new array, with 0 at the tables that are `blank`."""
        rows = padded(self._seen, self._length)
        if blank is not None:
            rows[blank, : self._seen.shape[1]] = 0
        return rows

    def action_masks(self, blank: Flags) -> Flags:
        self._check_begun()
        return np.where(blank[:, None], [False, True, False], legal_actions(self._seen, self._encoding))

    def describe(self, over: Flags) -> list[str]:
        """Each table in words. At those that are `over`, the engine has gone on to the next hand."""
        self._check_begun()
        with self.engine.exchange():
            self._ask(_DESCRIBE, b"")
            texts: list[str | None] = self.engine.receive()["texts"]
        return [
            f"The hand is over. Your reward is {reward:+g} big bets.\n"
            if is_over
            else "The hand ended before your turn. Any action collects its reward.\n"
            if text is None
            else text.partition("\n\n")[2] + "\n"  # Without the rules of the game.
            for text, is_over, reward in zip(texts, over, self.rewards)
        ]

    def reset(self, seed: int | None, random: np.random.Generator) -> None:
        text = str(seed) if seed is not None else "" if self._has_begun else random.bytes(16).hex()
        if text:
            self._random = np.random.default_rng(list(text.encode()))
        self._play(_RESET, text.encode())
        self._has_begun = True
        self.rewards[:], self.ended[:] = 0, False

    def step(self, actions: NDArray[np.uint8]) -> None:
        self._check_begun()
        self._play(_STEP, actions.tobytes())

    def _check_begun(self) -> None:
        if not self._has_begun and not self.engine.is_closed:
            raise gymnasium.error.ResetNeeded("no hand is dealt yet. Call reset()")

    def _play(self, kind: int, body: bytes) -> None:
        """Goes on until it is the learner's turn at every table."""
        with self.engine.exchange():
            self._ask(kind, body)
            while self._functions and self._actors.any():
                actions = np.full(len(self._actors), STAY, np.uint8)
                for entry, function in self._functions.items():
                    if (turns := self._actors == entry).any():
                        actions[turns] = self._actions_of(function, padded(self._seen[turns], self._length))
                self._ask(_ANSWER, actions.tobytes())

    def _actions_of(self, function: Policy, observations: Observations) -> NDArray[np.uint8]:
        count = len(observations)
        try:
            answers = np.asarray(function(observations))
            if answers.shape == (count, 3):
                sums = answers.cumsum(axis=1, dtype=np.float64)
                if not ((answers >= 0).all() and np.isfinite(sums).all() and (sums[:, 2] > 0).all()):
                    raise ValueError("weights are finite and 0 or more, and one in each row is above 0")
                answers = (self._random.random((count, 1)) >= sums[:, :2] / sums[:, 2:]).sum(axis=1)
            elif answers.shape != (count,):
                raise ValueError(f"it gave shape {answers.shape}, not actions ({count},) or weights ({count}, 3)")
            return checked_actions(answers, (count,), "observation")
        except Exception as error:
            name = getattr(function, "__name__", type(function).__name__)
            raise OpponentFault(f'the opponent "{name}" failed: {type(error).__name__}: {error}') from error

    def _ask(self, kind: int, body: bytes) -> None:
        request, reply = memoryview(struct.pack("<BI", kind, len(body)) + body), self._reply
        with suppress(ConnectionError):
            while request:
                request = request[self._stream.write(request) :]
            while reply and (count := self._stream.readinto(reply)):
                reply = reply[count:]
        while reply:
            self.engine.receive()  # It has ended, and says why.


def _pools(opponents: Opponents) -> list[list[Any]]:
    if isinstance(opponents, str) or not isinstance(opponents, Sequence):
        raise TypeError(f"opponents is a list, with an entry for each other seat, as in [{opponents!r}]")
    if not 1 <= len(opponents) <= 7:
        raise ValueError(f"a table has 1 to 7 opponents, not {len(opponents)}")
    pools = [list(each) if isinstance(each, Sequence) and not isinstance(each, str) else [each] for each in opponents]
    if not all(pools):
        raise ValueError("a pool of opponents is empty")
    return pools


def _held(entry: int) -> dict[str, str]:
    """An entry that only holds a function's place."""
    return {"name": f"(function {entry})", "path": "builtin:call"}
