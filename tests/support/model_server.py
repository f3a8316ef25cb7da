"""A stand-in on loopback for a server of OpenAI's chat completions, such as vLLM."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ModelServer(ThreadingHTTPServer):
    """`behave` gets each request's body. It returns the text of a reply, a pair of that text and
    its finish_reason, None for a response with no choices, or the status of a refusal. Like some
    real ones, a refusal quotes the key.
    """

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, behave, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.behave, self.requests, self.answered = behave, [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that was killed, or a `behave` that raises, just drops the connection."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body |= {"path": self.path, "key": self.headers["Authorization"]}
        self.server.requests.append(body)
        match self.server.behave(body) if self.path == "/v1/chat/completions" else 404:
            case int(status):
                self._send(status, {"error": {"message": f"Refused {body['key']}."}}, body["key"])
            case dict(error):
                self._send(400, {"error": error})
            case None:
                self._send(200, {"id": "1", "model": body["model"], "choices": []})
            case said:
                text, reason = (said, "stop") if isinstance(said, str) else said
                message = {"role": "assistant", "content": text, "reasoning_content": "Let me see."}
                choices = [{"index": 0, "message": message, "finish_reason": reason}]
                usage = {"prompt_tokens": 9, "completion_tokens": 11, "total_tokens": 20}
                head = {
                    "id": "1",
                    "object": "chat.completion",
                    "created": 0,
                    "model": body["model"],
                }
                self.server.answered.append(body)
                self._send(200, head | {"choices": choices, "usage": usage})

    def _send(self, status, data, echo=""):
        payload = json.dumps(data).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.send_header("Retry-After-Ms", "1")
        self.send_header("X-Seen", echo)
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass
