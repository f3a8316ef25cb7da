"""Rollouts of the real vf-eval against a model on loopback. Opt-in.

pip install verifiers
pytest --slow tests/integrations/test_verifiers.py
"""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from trainer_cases import EVERY_TASK, SMALL, name_of, right_replies

import logicgen

pytestmark = [pytest.mark.slow, pytest.mark.posix]

# The harness has uv install packages that verifiers itself depends on. This one downloads nothing.
UV = f"""#!/bin/sh
case "$*" in *--help) echo --script;; "python find"*) echo '{sys.executable}';; esac
"""


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        message = {
            "role": "assistant",
            "content": self.server.replies[request["messages"][-1]["content"]],
        }
        key, kind = (
            ("delta", "text/event-stream")
            if request.get("stream")
            else ("message", "application/json")
        )
        choice = {"index": 0, key: message, "finish_reason": "stop"}
        body = json.dumps(
            {"id": "0", "created": 0, "model": "stand-in", "choices": [choice]}
            | {"object": "chat.completion" + ".chunk" * (key == "delta")}
        )
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write((f"data: {body}\n\ndata: [DONE]\n\n" if key == "delta" else body).encode())


@pytest.fixture
def evaluate(tmp_path):
    """Runs vf-eval on as many tasks as there are replies, and gives each prompt's reward."""
    pytest.importorskip("verifiers")
    uv = tmp_path / ".local/bin/uv"
    uv.parent.mkdir(parents=True)
    uv.write_text(UV)
    uv.chmod(0o755)
    cache = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
    path = os.pathsep.join([str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")])
    env = os.environ | {"HOME": str(tmp_path), "XDG_CACHE_HOME": cache, "PYTHONPATH": path}
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def run(replies, settings, *flags):
        server.replies, server.requests = replies, []
        # Without these three, vf-eval uses a hosted sandbox and model, and uploads the results.
        local = ["--env.agent.runtime.type", "subprocess", "--no-push", "--client.base-url"]
        local += [f"http://127.0.0.1:{server.server_port}/v1", "--client.api-key-var", "NO_KEY"]
        ours = ["--env.taskset.strategy", "rules", "--env.taskset.split", "test"]
        ours += ["--env.taskset.settings", json.dumps(settings), *flags]
        vf_eval = [sys.executable, Path(sys.executable).with_name("vf-eval"), "logicgen-taskset"]
        rest = ["-m", "stand-in", "-n", str(len(replies))]
        rest += ["--no-rich", "--run.name", "run", "--clean"]
        done = subprocess.run(
            [*vf_eval, *local, *ours, *rest],
            cwd=tmp_path,
            env=env,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, done.stderr
        assert not any(request.get("tools") for request in server.requests)
        lines = (tmp_path / "outputs/run/traces.jsonl").read_text("utf-8").splitlines()
        traces = [trace for line in lines for trace in json.loads(line)["traces"]]
        assert not any(trace.get("errors") for trace in traces), done.stderr
        return {t["task"]["data"]["prompt"]: t["rewards"]["correct"]["score"] for t in traces}

    yield run
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("settings", EVERY_TASK, ids=name_of)
def test_a_rollout_earns_1_for_a_right_reply_and_0_for_a_hedge(evaluate, settings):
    replies = right_replies(2, strategy="rules", split="test", **SMALL, **settings)
    right, hedged = replies
    rewards = evaluate(replies | {hedged: "Answer: yes or no"}, SMALL | settings)
    assert rewards == {right: 1, hedged: 0}


def test_scoring_is_strict_unless_told_otherwise(evaluate):
    row = next(logicgen.stream("rules", split="test", format="prompts", **SMALL))
    replies = {row["prompt"]: f"The answer is {row['answer']}."}
    assert evaluate(replies, SMALL) == {row["prompt"]: 0}
    assert evaluate(replies, SMALL, "--env.taskset.task.strict", "false") == {row["prompt"]: 1}
