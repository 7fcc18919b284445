import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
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
