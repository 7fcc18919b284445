import json
import os
import pickle
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.wrappers.vector import RecordEpisodeStatistics

import understudy

ROOT = Path(__file__).parent.parent
PROGRAM = os.environ.get("UNDERSTUDY", "understudy")
WITH_PACKAGE = {**os.environ, "PYTHONPATH": str(ROOT)}
PLANT, STOP = 5, 4


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("game", ["gomoku", "bomber", "relic"])
def test_passes_gymnasiums_check(game):
    with understudy.Env(game) as env:
        check_env(env, skip_render_check=True)


def test_a_loaded_state_has_the_same_future():
    with understudy.Env("bomber", players=4, ticks=4) as env:
        start, _ = env.reset(seed=1)
        state = env.save()
        future = [env.step(1)[0] for _ in range(20)]
        assert np.array_equal(env.load(state)[0], start)
        assert np.array_equal([env.step(1)[0] for _ in range(20)], future)
        assert not np.array_equal(future[0], future[-1])


def test_a_vector_env_ends_each_episode_at_its_death():
    with closing(RecordEpisodeStatistics(understudy.VectorEnv("bomber", 3, players=4, ticks=5))) as envs:
        observations, _ = envs.reset(seed=1)
        assert observations in envs.observation_space
        for _ in range(2 * 16 + 1):
            _, _, terminated, _, info = envs.step(np.array([PLANT, STOP, PLANT]))
        assert terminated.tolist() == [True, False, True]
        assert info["episode"]["r"].tolist() == [-1, 0, -1]


def test_parallel_agents_leave_as_they_die():
    with closing(understudy.ParallelEnv("bomber", players=3, ticks=5)) as env:
        observations, _ = env.reset(seed=1)
        assert all(observations[agent] in env.observation_space(agent) for agent in env.possible_agents)
        ends = []
        while env.agents:
            agents = env.agents
            answer = env.step({agent: PLANT if agent == agents[0] else STOP for agent in agents})
            assert all(list(part) == agents for part in answer)
            ends += [(agent, answer[1][agent]) for agent in agents if answer[2][agent]]
        assert ends == [("player_0", -1), ("player_1", -1), ("player_2", 1)]


def test_mistakes_are_named_and_lose_nothing():
    with pytest.raises(understudy.UnderstudyError, match="status 2"):
        understudy.Batch("chess")
    with understudy.Batch("gomoku") as batch:
        with pytest.raises(understudy.UnderstudyError, match="batch_reset"):
            batch.step([0, 0])
        batch.reset(0)
        with pytest.raises(ValueError, match="0 to 224"):
            batch.step([65536, 0])
        assert batch.step([16, 0]).observations[0, 0, 0, 1, 1] == 1


def test_the_example_learns_and_then_plays_in_the_arena_and_a_room(tmp_path):
    def run(*command):
        return subprocess.run(command, env=WITH_PACKAGE, check=True, stdout=subprocess.PIPE, text=True).stdout

    example, weights = ROOT / "examples" / "learn_gomoku.py", tmp_path / "weights.npy"
    run(sys.executable, example, "train", weights)
    novice = tmp_path / "novice.py"
    novice.write_text(
        "import numpy, understudy\nrandom = numpy.random.default_rng(1)\n"
        "understudy.play(lambda _, mask: random.choice(mask.nonzero()[0]))\n"
    )
    learnt = f"name=learnt proto=json '{sys.executable}' '{example}' play '{weights}'"
    game = ["gomoku", "--set=size=7", "--json", f"--data-dir={tmp_path / 'data'}"]
    events = run(PROGRAM, "arena", *game, learnt, f"proto=json '{sys.executable}' '{novice}'")
    best = json.loads(events.splitlines()[-1])["players"][0]
    assert (best["name"], best["wins"]) == ("learnt", 2)

    host = [PROGRAM, "host", *game, "--bots=1", "--listen=127.0.0.1:0", "--engine", learnt]
    with subprocess.Popen(host, env=WITH_PACKAGE, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as room:
        try:
            end = next(line for line in room.stdout if "MSG_GAMEEND" in line or '"event":"error"' in line)
        finally:
            room.terminate()
    assert json.loads(end).get("reason") in ("five in a row", "full board"), end


def worlds(batch, seed):
    """Each game's first observations, which in relic tell its world from any other."""
    with batch:
        return {game.tobytes() for given in (seed, None) for game in batch.reset(given).observations}


def test_no_seed_is_fresh_and_different_seeds_share_nothing():
    unseeded, again, one, two, one_again = (worlds(understudy.Batch("relic", 8), s) for s in (None, None, 1, 2, 1))
    assert one == one_again
    assert len(unseeded | again | one | two) == 4 * 16
    with closing(understudy.ParallelEnv("relic")) as a, closing(understudy.ParallelEnv("relic")) as b:
        assert not np.array_equal(a.reset()[0]["player_0"], b.reset()[0]["player_0"])


def test_a_vector_env_takes_a_list_of_seeds_and_a_mask():
    with closing(understudy.VectorEnv("relic", 3, ticks=25)) as envs, understudy.Env("relic") as single:
        first, _ = envs.reset(seed=[7, 8, 7])
        assert np.array_equal(first[0], first[2])
        assert np.array_equal(first[1], single.reset(seed=8)[0])
        moved = envs.step(np.array([1, 1, 1]))[0]
        after, _ = envs.reset(seed=[7, None, None], options={"reset_mask": np.array([True, True, False])})
        assert np.array_equal(after[0], first[0])
        assert not np.array_equal(after[1], moved[1])
        assert np.array_equal(after[2], moved[2])
        assert not np.array_equal(after[2], first[2])
        with pytest.raises(ValueError, match="3"):
            envs.reset(seed=[1, 2])


def test_a_pickled_env_has_the_same_future():
    def future(env):
        return [env.step(np.array([1, 2]))[0] for _ in range(6)] + [env.reset()[0]]

    with closing(understudy.VectorEnv("relic", 2, ticks=10, options={"time": 1})) as envs:
        envs.reset(seed=1)
        envs.step(np.array([3, 3]))
        with closing(pickle.loads(pickle.dumps(envs))) as copy:
            assert np.array_equal(future(copy), future(envs))
    for make in (understudy.Env, understudy.ParallelEnv):
        with closing(make("bomber")) as env, closing(pickle.loads(pickle.dumps(env))) as copy:
            assert data_equivalence(copy.reset(seed=2), env.reset(seed=2))


@pytest.mark.filterwarnings("error")
def test_render_modes():
    with gymnasium.make(EnvSpec("bomber-v0", understudy.Env, kwargs={"game": "bomber"}), render_mode="ansi") as made:
        check_env(made.unwrapped)
    with understudy.Env("gomoku", options={"size": 5}, render_mode="ansi") as env:
        env.reset(seed=1)
        before = env.render()
        env.step(env.action_masks().argmax())
        assert before != env.render()
        assert len(before.splitlines()) > 5
    with closing(understudy.VectorEnv("bomber", 2, render_mode="rgb_array")) as envs:
        envs.reset()
        assert [(picture.shape[2], picture.any()) for picture in envs.render()] == [(3, True)] * 2
    with pytest.raises(ValueError, match="ansi"):
        understudy.ParallelEnv("bomber", render_mode="oil")


def test_a_clock_truncates():
    short = {"ticks": 25, "options": {"time": 1}}
    with understudy.Env("relic", **short) as env:
        env.reset()
        assert env.step(STOP)[2:4] == (False, True)
    with closing(understudy.ParallelEnv("relic", players=1, **short)) as parallel:
        parallel.reset()
        assert parallel.step({"player_0": STOP})[2:4] == ({"player_0": False}, {"player_0": True})
        assert not parallel.agents
    with understudy.Batch("relic", players=1, **short) as batch:
        batch.reset()
        _, _, _, terminated = frame = batch.step([STOP])
        assert frame.truncated.all()
        assert not terminated.any()


@pytest.mark.parametrize(("options", "end"), [({}, (-1, True)), ({"foul": "retry"}, (0, False))])
def test_an_illegal_move_loses(options, end):
    with understudy.Env("gomoku", options=options) as env:
        env.reset(seed=1)
        point = env.action_masks().argmax()
        env.step(point)
        assert env.step(point)[1:3] == end
