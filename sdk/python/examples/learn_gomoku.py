"""Learns 7x7 gomoku against a random player, by policy gradient, with nothing but NumPy.

python examples/learn_gomoku.py train weights.npy
understudy arena gomoku bot "proto=json python examples/learn_gomoku.py play weights.npy" --set size=7
"""

import sys
import time
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

import understudy

SIZE, GAMES, UPDATES, LEARNING_RATE = 7, 128, 60, 0.1
REACH = 4  # A point is judged by the stones this near, with the same weights everywhere.
SIDE = 2 * REACH + 1
FEATURES = 3 * SIDE * SIDE

Floats = NDArray[np.floating[Any]]
random = np.random.default_rng(1)


def features(boards: NDArray[np.uint8]) -> Floats:
    """For each board and point: its own stones around it, the opponent's, and where the board is."""
    planes = boards.astype(np.float32)
    planes[:, 2] = 0.1
    padded = np.pad(planes, [(0, 0), (0, 0), (REACH, REACH), (REACH, REACH)])
    windows = sliding_window_view(padded, (3, SIDE, SIDE), axis=(1, 2, 3))  # type: ignore[call-overload, unused-ignore]
    return np.reshape(windows, (len(boards), -1, FEATURES))


def chances(weights: Floats, seen: Floats, masks: NDArray[np.int8]) -> Floats:
    scores = np.where(masks, seen @ weights, -1e9)
    odds: Floats = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / np.sum(odds, axis=-1, keepdims=True)


def play_games(batch: understudy.Batch, weights: Floats) -> tuple[Floats, Floats]:
    """Plays a game on each board, as seat 0. Returns each one's reward, and the gradient of its moves' log chance."""
    frame, games = batch.reset(), np.arange(GAMES)
    rewards, gradients = np.zeros(GAMES), np.zeros((GAMES, FEATURES))
    playing = np.ones(GAMES, np.bool_)
    while playing.any():
        seen, masks = features(frame.observations[:, 0]), frame.masks[:, 0]
        chance = chances(weights, seen, masks)
        ours = (chance / random.exponential(size=chance.shape)).argmax(axis=1)
        theirs = (frame.masks[:, 1] * random.random(chance.shape)).argmax(axis=1)
        moved = playing & masks.any(axis=1)
        gradients[moved] += (seen[games, ours] - (chance[:, None] @ seen)[:, 0])[moved]
        frame = batch.step(np.stack([ours, theirs], axis=1))
        rewards += playing * frame.rewards[:, 0]
        playing &= ~frame.terminated[:, 0]
    return rewards, gradients


def train() -> Floats:
    began, weights = time.monotonic(), np.zeros(FEATURES, np.float32)
    with understudy.Batch("gomoku", GAMES, options={"size": SIZE}) as batch:
        for update in range(UPDATES + 1):
            rewards, gradients = play_games(batch, weights)
            if update % 10 == 0:
                print(f"{time.monotonic() - began:3.0f} s: wins {np.mean(rewards > 0):.0%} of {GAMES} new games")
            step = (rewards - rewards.mean()) @ gradients / GAMES
            weights += LEARNING_RATE * step / (np.sqrt(np.mean(step**2)) + 1e-8)
    return weights


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["train", path]:
            np.save(path, train())
        case ["play", path]:
            learnt = np.load(path)
            understudy.play(lambda board, mask: chances(learnt, features(board[None]), mask[None]).argmax())
        case _:
            sys.exit(__doc__)
