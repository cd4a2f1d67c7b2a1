"""Run with `npm test`, after training."""

import unittest

from bot import act_batch
from razz_gym import RazzVectorEnv


class Trained(unittest.TestCase):
    def test_it_beats_each_opponent_on_new_cards(self) -> None:
        for opponent in "builtin:tight", "builtin:loose":
            with self.subTest(opponent), RazzVectorEnv(256, opponents=[opponent], encoding=2, adjusted=True) as env:
                observations, _ = env.reset(seed=1000)
                won = 0.0
                for _ in range(400):
                    observations, rewards, _, _, _ = env.step(act_batch([], observations))
                    won += rewards.sum()
                self.assertGreater(won, 0)
