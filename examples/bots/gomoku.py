"""A gomoku bot that extends its own longest line, or blocks a longer one.

    understudy arena gomoku bot "proto=json python3 gomoku.py"
"""
import json
import sys

Point = tuple[int, int]


def longest(stones: set[Point], x: int, y: int) -> int:
    """The longest line that a stone at x, y would make."""
    best = 0
    for dx, dy in (1, 0), (0, 1), (1, 1), (1, -1):
        length = 1
        for sign in 1, -1:
            step = sign
            while (x + step * dx, y + step * dy) in stones:
                length, step = length + 1, step + sign
        best = max(best, length)
    return best


def choose(size: int, moves: list[Point]) -> Point:
    mine, theirs = set(moves[len(moves) % 2 :: 2]), set(moves[1 - len(moves) % 2 :: 2])
    free = [(x, y) for x in range(size) for y in range(size) if (x, y) not in moves]

    def worth(p: Point) -> tuple[float, int]:
        line = max(longest(mine, *p) + 0.5, longest(theirs, *p))
        return line, -abs(p[0] - size // 2) - abs(p[1] - size // 2)

    return max(free, key=worth)


for line in sys.stdin:
    message = json.loads(line)
    if message["event"] == "observe":
        board = message["packets"][0]
        x, y = choose(board["size"], [(m["x"], m["y"]) for m in board["moves"]])
        print(json.dumps([{"op": "CMSG_TURN", "x": x, "y": y}]), flush=True)
