"""Tables at which the caller plays every seat, and each hand is followed by the next."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from typing import NamedTuple

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arguments import MOST_ENVS, Rules, checked_actions, checked_count, checked_seed, config_of
from .engine import EngineOwner
from .game import RazzGame, States
from .observations import Flags, Observations

_DEALS_PER_MATCH = 100


class State(NamedTuple):
    """Where the tables of a `RazzSelfPlay` stand. Each array has a row for each table."""

    #: The seat to act.
    current_player: NDArray[np.int64]
    #: What that seat sees.
    observation: Observations
    #: For fold, call and raise. One that is masked may still be played, and counts as a call.
    legal_action_mask: Flags
    #: By seat, in big bets, for the hand that the step ended. Otherwise 0.
    rewards: NDArray[np.float64]
    #: Whether the step ended a hand. The first three arrays are then of the next.
    terminated: Flags


class RazzSelfPlay(EngineOwner):
    """Many tables at which the caller plays every seat. The options are those of `RazzEnv`."""

    def __init__(
        self,
        num_envs: int,
        seats: int = 2,
        *,
        encoding: int = 1,
        rules: Rules = None,
        start: Sequence[str] | None = None,
        adjusted: bool = False,
    ) -> None:
        self.num_envs = checked_count("num_envs", num_envs, 1, MOST_ENVS)
        # Luck averages 0 only over hands that are played from their deal, so a RazzGame of the caller's has no `adjusted`.
        self._game = RazzGame.__new__(RazzGame)
        self._game._open("RazzSelfPlay", seats, encoding, config_of(rules, start, adjusted), has_keys=False)
        self.seats = self._game.seats
        self._states: States | None = None
        self._seed = ""
        self._deals = np.zeros(self.num_envs, np.int64)

    def reset(self, seed: int | None = None) -> State:
        """Starts a seed's first hands, or with no seed, new ones."""
        if checked_seed(seed) is not None or self._states is None:
            self._seed = secrets.token_hex(16) if seed is None else str(seed)
            self._deals = np.arange(self.num_envs, dtype=np.int64) * _DEALS_PER_MATCH
        else:
            self._deals = (self._deals // _DEALS_PER_MATCH + self.num_envs) * _DEALS_PER_MATCH
        states = self._states = self._game._deal(self._deals, self._seed)
        return _state(states, np.zeros_like(states.rewards), np.zeros_like(states.terminated))

    def step(self, actions: ArrayLike) -> State:
        """Plays 0, 1 or 2 for the seat to act at each table."""
        if self._states is None:
            raise gymnasium.error.ResetNeeded("no hand is dealt yet. Call reset()")
        states = self._states = self._game.step(self._states, checked_actions(actions, (self.num_envs,)))
        ended = states.terminated
        if ended.any():
            # Of n tables, table t plays matches t, t + n, t + 2n and so on.
            self._deals[ended] += 1
            self._deals[ended & (self._deals % _DEALS_PER_MATCH == 0)] += (self.num_envs - 1) * _DEALS_PER_MATCH
            dealt = self._game._deal(self._deals[ended], self._seed)
            for name in "current_player", "observation", "legal_action_mask", "_rows":
                getattr(states, name)[ended] = getattr(dealt, name)
        return _state(states, states.rewards, ended)

    def close(self) -> None:
        """Ends the engine."""
        self._game.close()


def _state(states: States, rewards: NDArray[np.float64], ended: Flags) -> State:
    return State(np.maximum(states.current_player, 0), states.observation, states.legal_action_mask, rewards, ended)
