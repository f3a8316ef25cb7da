"""Rows and chats a second of `logicgen.stream` on one core, beside reasoning-gym or a release.

python benchmarks/stream_speed.py                    # Needs: pip install reasoning-gym
python benchmarks/stream_speed.py --chats rules sat  # Only these chats, with worked replies.

To compare with another commit, install it with `pip install --no-deps --target OLD`, and pass
`--against OLD`. Each stream first runs for `--warm-up` seconds, which fills its caches.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time

YARDSTICK = "reasoning-gym propositional_logic"
TIMES_THE_YARDSTICK = {"sat rows": 10, "sat chat": 4}
CHATS_OF_RULES = 1000
CHATS = ["rules", "arguments", "relay", "sat", "knights"]


def serve(name: str) -> None:
    """For each number of seconds on stdin, print the rows made and the CPU seconds taken."""
    if name == YARDSTICK:
        import reasoning_gym

        rows, block = iter(reasoning_gym.create_dataset("propositional_logic", size=10**7)), 1
    else:
        import logicgen

        strategy, format = name.split()
        rows = logicgen.stream(strategy, format=format)  # type: ignore[arg-type]
        # A block's problems are all drawn before its first row, so only whole blocks are timed.
        block = rows._endless.block_size
    for line in sys.stdin:
        start, count = time.process_time(), 0
        while time.process_time() - start < float(line):
            for _ in range(block):
                next(rows)
            count += block
        print(count, time.process_time() - start, flush=True)


def start(name: str, folder: str | None) -> subprocess.Popen[str]:
    environment = os.environ | ({"PYTHONPATH": folder} if folder else {})
    command, pipe = [sys.executable, __file__, "--serve", name], subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment)


def rate(server: subprocess.Popen[str], seconds: float) -> float:
    assert server.stdin and server.stdout
    print(seconds, file=server.stdin, flush=True)
    if not (line := server.stdout.readline()):
        sys.exit("A stream failed. Its message is above.")
    count, spent = map(float, line.split())
    return count / spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chats", nargs="+", metavar="STRATEGY")
    parser.add_argument("--against", metavar="FOLDER")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--warm-up", type=float, default=10)
    parser.add_argument("--serve", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.serve:
        serve(args.serve)
        return
    names = [f"{strategy} chat" for strategy in args.chats or CHATS]
    names += [] if args.chats else ["sat rows", "sat prompts"]
    servers = {
        (name, folder): start(name, folder) for name in names for folder in {None, args.against}
    }
    if not args.chats:
        servers[YARDSTICK, None] = start(YARDSTICK, None)
    for server in servers.values():
        rate(server, args.warm_up)
    # Taking turns makes a busy spell of the machine fall on all alike.
    rounds = [{key: rate(each, 1) for key, each in servers.items()} for _ in range(args.rounds)]
    for server in servers.values():
        server.communicate()

    def ratio(name: str, other: tuple[str, str | None]) -> float:
        return statistics.median(each[name, None] / each[other] for each in rounds)

    missed = []
    for name in names:
        speed = statistics.median(each[name, None] for each in rounds)
        cells = [f"{name:16}{speed:10,.0f} a second"]
        if args.against:
            cells.append(f"{ratio(name, (name, args.against)):6.1f}× {args.against}")
        if not args.chats:
            cells.append(f"{(times := ratio(name, (YARDSTICK, None))):6.2f}× {YARDSTICK}")
            missed += [name] * (times < TIMES_THE_YARDSTICK.get(name, 0))
        missed += [name] * (name == "rules chat" and speed < CHATS_OF_RULES)
        print(*cells)
    if missed:
        sys.exit(f"These are slower than their targets: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
