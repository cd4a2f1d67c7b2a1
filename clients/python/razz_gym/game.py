"""Hands as values, in batches, for search and for self-play."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from razz_arena import View

from .arguments import Rules, checked_actions, checked_count, checked_encoding, checked_seed, config_of
from .engine import Engine, EngineOwner, as_line
from .observations import Flags, Observations, batch_layout, legal_actions, padded

_MOST_STATES = 1_000_000
_ARRAYS = "current_player", "observation", "legal_action_mask", "rewards", "terminated", "key", "_rows"


@dataclass(frozen=True, eq=False)
class States:
    """A batch of hands, each at one moment and with every card fixed. Each array has a row for each state.

    Index it as an array, with a list, a mask or a slice, to get another batch. It can be pickled, and any `RazzGame`
    can play it on.
    """

    #: The seat to act, or -1 when the hand is over.
    current_player: NDArray[np.int64]
    #: What that seat sees. It is all 0 when the hand is over.
    observation: Observations
    #: For fold, call and raise. One that is masked may still be played, and counts as a call.
    legal_action_mask: Flags
    #: By seat, in big bets, over the whole hand. They are 0 until it is over.
    rewards: NDArray[np.float64]
    terminated: Flags
    #: Text that is equal just when the seat to act cannot tell two states apart, suits aside. Empty when the hand is over.
    key: NDArray[np.object_]
    #: What the engine makes the states from: the cards and the moves of each, and the rules and stacks of all.
    _rows: NDArray[np.object_] = field(repr=False)
    _table: Mapping[str, Any] = field(repr=False)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: ArrayLike | slice) -> States:
        wanted: Any = index
        chosen = np.atleast_1d(np.arange(len(self))[wanted])
        if chosen.ndim != 1:
            raise IndexError(f"states take an index of one dimension, not of shape {chosen.shape}")
        return replace(self, **{name: getattr(self, name)[chosen] for name in _ARRAYS})

    def repeat(self, times: ArrayLike) -> States:
        """Each state so many times in a row, as `numpy.repeat` does."""
        return self[np.repeat(np.arange(len(self)), np.asarray(times))]

    @staticmethod
    def concatenate(batches: Sequence[States]) -> States:
        """Several batches of one table as one."""
        if any(batch._table != batches[0]._table for batch in batches):
            raise ValueError("these states are of tables with different seats, rules or stacks")
        if any(batch.observation.dtype != batches[0].observation.dtype for batch in batches):
            raise ValueError("these states have different encodings")
        arrays: dict[str, Any] = {name: np.concatenate([getattr(each, name) for each in batches]) for name in _ARRAYS}
        return replace(batches[0], **arrays)


class RazzGame(EngineOwner):
    """Makes states, and plays them on. No call changes the states that it is given.

    `seats`, `rules` and `start` are those of the hands that it deals. A state made from a view has that view's table.
    Where `seed` is left out, one is drawn from the `random` module, which in a bot is the player's own stream.
    """

    def __init__(
        self, seats: int = 2, *, encoding: int = 1, rules: Rules = None, start: Sequence[str] | None = None
    ) -> None:
        self._open("RazzGame", seats, encoding, config_of(rules, start, False), has_keys=True)

    def _open(self, place: str, seats: int, encoding: int, config: dict[str, object], has_keys: bool) -> None:
        self.seats = checked_count("seats", seats, 2, 8)
        self.encoding = checked_encoding(encoding)
        self._config = config
        request = {"learners": self.seats, "encoding": self.encoding, "config": {**config, "bots": []}}
        self._engine = Engine(place, {**request, "game": {"hasKeys": has_keys}})

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has an engine of its own."""
        options: dict[str, Any] = {key: self._config.get(key) for key in ("rules", "start")}
        return partial(RazzGame, self.seats, encoding=self.encoding, **options), ()

    def deal(self, n: int, seed: int | None = None) -> States:
        """New hands: the first `n` deals of a seed, as `razz run` deals them."""
        return self._deal(np.arange(checked_count("n", n, 1, _MOST_STATES)), _seed_text(seed))

    def _deal(self, numbers: NDArray[np.int64], seed: str) -> States:
        return self._states({"call": "deal", "deals": numbers.tolist(), "seed": seed})

    def from_view(self, view: View | Mapping[str, Any], n: int, seed: int | None = None) -> States:
        """`n` hands that a view, or its `.data`, cannot be told from. The cards that it has not seen are drawn evenly."""
        data = view.data if isinstance(view, View) else view
        if not isinstance(data, Mapping):
            raise TypeError(f"from_view takes a View or its .data, not {type(view).__name__}")
        count = checked_count("n", n, 1, _MOST_STATES)
        return self._states({"call": "fromView", "view": data, "count": count, "seed": _seed_text(seed)})

    def step(self, states: States, actions: ArrayLike) -> States:
        """Plays 0, 1 or 2 for the seat to act in each state. One that is over stays as it is."""
        return self._states(
            {"call": "step", **_given(states), "actions": checked_actions(actions, (len(states),), "state").tolist()}
        )

    def resample(self, states: States, seat: ArrayLike, seed: int | None = None) -> States:
        """Draws anew every card that a seat has not seen. `seat` is one for all states, or one for each."""
        given, seats = _given(states), np.asarray(seat)
        if seats.dtype.kind not in "iu" or seats.shape not in ((), (len(states),)):
            raise ValueError(f"resample takes a seat, or one for each state, not {seats.dtype} of shape {seats.shape}")
        each = np.broadcast_to(seats, len(states)).tolist()
        return self._states({"call": "resample", **given, "seats": each, "seed": _seed_text(seed)})

    def play_out(self, states: States, bot: str | Sequence[str], seed: int | None = None) -> States:
        """Plays each hand to its end, with a built-in bot such as `"builtin:tight"` in every seat, or one for each."""
        given, seats = _given(states), states.rewards.shape[1]
        bots = [bot] * seats if isinstance(bot, str) else bot
        if not (isinstance(bots, Sequence) and len(bots) == seats and all(map(_is_built_in, bots))):
            raise ValueError(f'play_out takes a built-in bot such as "builtin:tight", or {seats} of them, not {bot!r}')
        return self._states({"call": "playOut", **given, "bots": bots, "seed": _seed_text(seed)})

    def view(self, states: States, index: int = 0) -> View:
        """What the seat to act can see in one state of a batch, as a bot is handed it."""
        _given(states)
        index = checked_count("index", index, -len(states), len(states) - 1)
        if states.terminated[index]:
            raise ValueError(f"the hand is over in state {index}, so nobody has a view. Look at `terminated` first")
        return View(self._ask({"call": "view", **_given(states[index])})["view"])

    def close(self) -> None:
        """Ends the engine. The states stay good."""
        self._engine.close()

    def _ask(self, request: dict[str, object]) -> dict[str, Any]:
        line = as_line(request)
        with self._engine.exchange():
            self._engine.send(line)
            reply = self._engine.receive()
        if "refusal" in reply:
            raise ValueError(reply["refusal"])
        return reply

    def _states(self, request: dict[str, object]) -> States:
        reply = self._ask(request)
        count, seats = len(reply["rows"]), len(reply["table"]["stacks"])
        layout = batch_layout(count, seats, self.encoding, reply["used"])
        arrays = np.frombuffer(reply["data"], layout)[0] if count else np.zeros(1, layout)[0]
        return States(
            current_player=arrays["actors"].view(np.int8).astype(np.int64),
            observation=padded(arrays["seen"], reply["length"]),
            legal_action_mask=legal_actions(arrays["seen"], self.encoding),
            rewards=arrays["rewards"].copy(),
            terminated=arrays["ended"].copy(),
            key=np.array(reply["keys"], object),
            _rows=np.array(reply["rows"], object),
            _table=reply["table"],
        )


def _given(states: States) -> dict[str, object]:
    if not isinstance(states, States):
        raise TypeError(f"expected States, as deal and from_view give, not {type(states).__name__}")
    return {"table": states._table, "rows": states._rows.tolist()}


def _is_built_in(bot: object) -> bool:
    return isinstance(bot, str) and bot.startswith("builtin:")


def _seed_text(seed: int | None) -> str:
    return str(random.getrandbits(128) if seed is None else checked_seed(seed))
