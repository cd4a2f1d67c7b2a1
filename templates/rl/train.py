"""Trains a small network against a pool of opponents by actor-critic, in numpy, and saves it for bot.py."""

import argparse
import os

os.environ.setdefault("OMP_NUM_THREADS", "1")  # These matrices are too small to gain from more.

import numpy as np

from razz_gym import RazzVectorEnv

POOL = ["builtin:tight", "builtin:loose"]  # The opponent of each match is drawn from these.
TABLES, STEPS = 512, 8  # Each update learns from so many steps at so many tables.
HIDDEN = 64
LEARNING_RATE = 0.003
ENTROPY = 0.02  # The reward, in big bets, for keeping the policy mixed while it learns.
LAMBDA = 0.8  # How far an action is judged by what followed, and not by the network's own estimate.


def train(updates: int, seed: int) -> None:
    random = np.random.default_rng(seed)
    with RazzVectorEnv(TABLES, opponents=[POOL], encoding=2, adjusted=True) as env:
        seen = env.reset(seed=seed)[0].astype(np.float32)
        # One hidden layer. The outputs are the logits of fold, call and raise, and then the value of the position.
        # It has no biases, so it learns nothing from the steps between hands, whose observations are all 0.
        w1 = random.normal(0, 0.1, (seen.shape[1], HIDDEN)).astype(np.float32)
        w2 = np.zeros((HIDDEN, 4), np.float32)
        adam = [(weights, np.zeros_like(weights), np.zeros_like(weights)) for weights in (w1, w2)]
        won, hands = 0.0, 0

        for update in range(1, updates + 1):
            played = []
            for _ in range(STEPS):
                hidden = np.maximum(seen @ w1, 0)
                outputs = hidden @ w2
                actions = (outputs[:, :3] + random.gumbel(size=(TABLES, 3))).argmax(axis=1)
                following, rewards, ended, _, _ = env.step(actions)
                played.append((seen, hidden, outputs, actions, rewards, ended))
                seen, won, hands = following.astype(np.float32), won + rewards.sum(), hands + ended.sum()

            # Working backwards: how much better each step turned out than the network expected.
            value, advantage, advantages = np.maximum(seen @ w1, 0) @ w2[:, 3], np.zeros(TABLES), []
            for _, _, outputs, _, rewards, ended in reversed(played):
                advantage = rewards + ~ended * (value + LAMBDA * advantage) - outputs[:, 3]
                advantages.append(advantage)
                value = outputs[:, 3]
            gains = np.concatenate(advantages[::-1])[:, None]
            inputs, hidden, outputs, actions, _, _ = map(np.concatenate, zip(*played))

            # The slope of the objective at the outputs, and then at the weights.
            logs = outputs[:, :3] - np.logaddexp.reduce(outputs[:, :3], axis=1, keepdims=True)
            chances = np.exp(logs)
            mixing = chances * ((chances * logs).sum(axis=1, keepdims=True) - logs)
            policy = gains * (np.eye(3)[actions] - chances) + ENTROPY * mixing
            slope = np.hstack([policy, 0.5 * gains]).astype(np.float32) / len(inputs)
            gradients = inputs.T @ (slope @ w2.T * (hidden > 0)), hidden.T @ slope

            rate = LEARNING_RATE * (1 - (update - 1) / updates)
            for (weights, mean, square), gradient in zip(adam, gradients):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                weights += rate * mean / (1 - 0.9**update) / (np.sqrt(square / (1 - 0.99**update)) + 1e-8)

            if update % 100 == 0 or update == updates:
                print(f"update {update} of {updates}: {100 * won / hands:+.1f} bb100 over {hands:,} hands", flush=True)
                won, hands = 0.0, 0

    np.savez(os.path.join(os.path.dirname(__file__), "weights.npz"), w1=w1, w2=w2)
    print("Saved weights.npz. Rank it with: npx razz run experiment.yaml")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=1000, help="how long to train")
    parser.add_argument("--seed", type=int, default=1, help="not experiment.yaml's, which would deal the same cards")
    train(**vars(parser.parse_args()))
