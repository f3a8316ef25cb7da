"""A stand-in for the Hugging Face Hub, on loopback, which the real clients talk to.

Every request is a named step. `inject` makes a step fail, and `after` runs a function once a step
has taken effect and before its answer is sent, as a rival or a kill would.
"""

import base64
import contextlib
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

WRITER, READER = "hf_mayWriteSecret", "hf_mayOnlyReadSecret"
WRITES = ("create", "preupload", "batch", "upload", "xet_token", "xet", "commit", "tag")
PAGE = 50

_REPO = r"(?P<name>[^/]+/[^/]+)"
_API = rf"/api/datasets/{_REPO}"
_ROUTES = [
    ("POST", "/api/repos/create", "create"),
    ("POST", "/api/validate-yaml", "card"),
    ("POST", rf"{_API}/preupload/(?P<revision>[^/]+)", "preupload"),
    ("POST", rf"/datasets/{_REPO}\.git/info/lfs/objects/batch", "batch"),
    ("PUT", r"/lfs/(?P<path>\w+)", "upload"),
    ("GET", rf"{_API}/xet-write-token/(?P<revision>[^/]+)", "xet_token"),
    ("GET", r"/xet/v\d/chunks/.+", "xet_lookup"),
    ("POST", r"/xet/.+", "xet"),
    ("POST", rf"{_API}/commit/main", "commit"),
    ("POST", rf"{_API}/tag/(?P<revision>[^/]+)", "tag"),
    ("GET", rf"{_API}(?:/revision/(?P<revision>[^/]+))?", "info"),
    ("GET", rf"{_API}/refs", "refs"),
    ("GET", rf"{_API}/tree/(?P<revision>[^/]+)(?:/(?P<path>.+))?", "tree"),
    ("HEAD", rf"/datasets/{_REPO}/resolve/(?P<revision>[^/]+)/(?P<path>.+)", "head"),
    ("GET", rf"/datasets/{_REPO}/resolve/(?P<revision>[^/]+)/(?P<path>.+)", "download"),
]


def git_hash(data, algorithm="sha1"):
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data)).hexdigest()


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def is_large(path):
    return path.endswith(".parquet")


class Refusal(Exception):
    def __init__(self, status, message, code=None, **headers):
        headers |= {"X-Error-Message": message} | ({"X-Error-Code": code} if code else {})
        self.answer = (status, {"error": message}, headers)


@dataclass
class Repo:
    private: bool = False
    commits: dict = field(default_factory=dict)
    """Each commit's files, oldest first."""
    tags: dict = field(default_factory=dict)
    algorithm: str = "sha1"
    """In a SHA-256 repository, the ids of commits and of ordinary blobs have 64 characters."""

    def id_of(self, data):
        return git_hash(data, self.algorithm)

    @property
    def head(self):
        return next(reversed(self.commits))

    def resolve(self, revision):
        commit = self.head if revision in (None, "main") else self.tags.get(revision, revision)
        if commit not in self.commits:
            raise Refusal(404, f"Invalid rev id: {revision}", "RevisionNotFound")
        return commit

    def files(self, revision="main"):
        return self.commits[self.resolve(revision)]

    def commit(self, changes):
        """A content of None deletes the file."""
        files = (self.files() if self.commits else {}) | changes
        commit = self.id_of(repr((len(self.commits), sorted(files), changes)).encode())
        self.commits[commit] = {path: data for path, data in files.items() if data is not None}
        return commit


@dataclass
class Fault:
    kind: object
    """A status; "html", a proxy's 503; "drop"; "lost", the answer alone; "late", a 504 for a step
    that took effect; "silence"; a function."""
    times: float
    since: str | None
    """A step that must have been answered first."""


class StandIn:
    def __init__(self):
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.hub = self
        self.server.handle_error = lambda *_: None  # Clients get killed here.
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.lock = threading.RLock()
        self.reset()
        threading.Thread(target=self.server.serve_forever, args=[0.2], daemon=True).start()

    def reset(self):
        self.repos, self.large, self.faults, self.steps = {}, {}, {}, []
        self.fired, self.batch_sizes, self.commit_sizes = 0, [], []
        self.rate_limit = {"RateLimit": '"api";r=0;t=6'}
        """The headers of a 429. The Hub sends no Retry-After."""
        self.storage_full = False

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def environment(self, home):
        """The variables that keep a client's calls here, and its files in `home`."""
        return {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_DATASETS_CACHE": str(home / "datasets"),
            "HF_TOKEN_PATH": str(home / "token"),
            "HF_TOKEN": WRITER,
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",
            "NO_PROXY": "127.0.0.1",
        }

    def create(self, name, private=False, algorithm="sha1"):
        self.repos[name] = Repo(private, algorithm=algorithm)
        self.repos[name].commit({".gitattributes": b"*.parquet filter=lfs\n"})
        return self.repos[name]

    def inject(self, step, kind, times=1, since=None):
        self.faults[step] = Fault(kind, times, since)

    def after(self, step, action, times=1, since=None):
        self.inject(step, action, times, since)

    def take_fault(self, step):
        with self.lock:
            fault = self.faults.get(step)
            if not fault or fault.times < 1 or (fault.since and fault.since not in self.steps):
                return None
            fault.times -= 1
            self.fired += 1
            return fault.kind

    def answer(self, step, request):
        """The status, the body and the headers."""
        with self.lock:
            self.steps.append(step)
            try:
                self._authorize(step, request)
                return getattr(self, f"_{step}")(request)
            except Refusal as refusal:
                return refusal.answer

    def _authorize(self, step, request):
        if step in ("xet", "xet_lookup"):
            return
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in ("", WRITER, READER):
            raise Refusal(401, "Invalid credentials in Authorization header")
        if request.name:
            request.repo = self.repos.get(request.name)
            if request.repo is None or (request.repo.private and not token):
                raise Refusal(404 if token else 401, "Repository not found", "RepoNotFound")
        if step in WRITES and step != "upload" and token != WRITER:
            raise Refusal(403 if token else 401, "You have read access but not write access")

    def _create(self, request):
        asked = json.loads(request.body)
        name = f"{asked['organization']}/{asked['name']}"
        url = {"url": f"{self.url}/datasets/{name}"}
        if name in self.repos:
            return 409, {"error": "You already created this dataset repo", **url}, {}
        self.create(name, bool(asked.get("private")) or asked.get("visibility") == "private")
        return 200, url, {}

    def _card(self, request):
        if re.search(
            r"(?m)^license: (?!cc-by-4\.0$|mit$|other$)", json.loads(request.body)["content"]
        ):
            return 400, {"errors": [{"message": '"license" must be one of a list'}]}, {}
        return 200, {"errors": [], "warnings": []}, {}

    def _preupload(self, request):
        asked, stored = json.loads(request.body), request.repo.files(request.revision)
        ignored = asked.get("gitIgnore") or stored.get(".gitignore", b"").decode()
        self.batch_sizes.append(len(asked["files"]))

        def mode(path):
            name = sha256 if is_large(path) else request.repo.id_of
            return {
                "path": path,
                "uploadMode": "lfs" if is_large(path) else "regular",
                "shouldIgnore": any(path.startswith(line) for line in ignored.splitlines()),
                "oid": name(stored[path]) if path in stored else None,
            }

        return 200, {"files": [mode(file["path"]) for file in asked["files"]]}, {}

    def _batch(self, request):
        asked = json.loads(request.body)
        objects = asked["objects"]
        if "xet" in asked["transfers"]:  # Older clients ask here, and newer ones just go ahead.
            return 200, {"transfer": "xet", "objects": objects}, {}
        for item in (item for item in objects if item["oid"] not in self.large):
            item["actions"] = {"upload": {"href": f"{self.url}/lfs/{item['oid']}"}}
        return 200, {"transfer": "basic", "objects": objects}, {}

    def _upload(self, request):
        if sha256(request.body) != request.path:
            raise Refusal(400, "The upload has another hash")
        self.large[request.path] = request.body
        return 200, {}, {}

    def _xet_token(self, request):
        if self.storage_full:
            raise Refusal(403, "Your storage quota is used up")
        token = {"casUrl": f"{self.url}/xet", "accessToken": "xet", "exp": 2**32}
        names = ("X-Xet-Cas-Url", "X-Xet-Access-Token", "X-Xet-Token-Expiration")
        return 200, token, dict(zip(names, token.values(), strict=True))

    def _xet_lookup(self, request):
        raise Refusal(404, "No such chunk")

    def _xet(self, request):
        """Xet's storage only ever refuses here. Shards are stored by way of LFS."""
        raise Refusal(401, "The token is not valid")

    def _commit(self, request):
        header, *lines = map(json.loads, request.body.splitlines())
        self.commit_sizes.append(len(lines))
        if header["value"].get("parentCommit", request.repo.head) != request.repo.head:
            raise Refusal(412, "A commit has happened since")
        changes = {}
        for key, value in ((line["key"], line["value"]) for line in lines):
            if key == "file":
                changes[value["path"]] = base64.b64decode(value["content"])
            elif key == "lfsFile" and value["oid"] in self.large:
                changes[value["path"]] = self.large[value["oid"]]
            elif key == "deletedFile" and value["path"] in request.repo.files():
                changes[value["path"]] = None
            else:
                raise Refusal(400, f"Cannot apply {key} to {value['path']}")
        commit = request.repo.commit(changes)
        url = f"{self.url}/datasets/{request.name}/commit/{commit}"
        return 200, {"commitOid": commit, "commitUrl": url}, {}

    def _tag(self, request):
        tag = json.loads(request.body)["tag"]
        if tag in request.repo.tags:
            raise Refusal(409, "Tag reference exists already")
        request.repo.tags[tag] = request.repo.resolve(request.revision)
        return 200, {}, {}

    def _info(self, request):
        commit = request.repo.resolve(request.revision)
        siblings = [{"rfilename": path} for path in request.repo.files(commit)]
        info = {"id": request.name, "sha": commit, "private": request.repo.private}
        return 200, info | {"siblings": siblings}, {}

    def _refs(self, request):
        main = {"name": "main", "ref": "refs/heads/main", "targetCommit": request.repo.head}
        # An annotated tag is an object of its own, whose hash is not its commit's.
        tags = [
            {"name": tag, "ref": f"refs/tags/{tag}", "targetCommit": git_hash(tag.encode())}
            for tag in request.repo.tags
        ]
        return 200, {"branches": [main], "converts": [], "tags": tags}, {}

    def _tree(self, request):
        prefix = f"{request.path}/" if request.path else ""
        deep = request.query.get("recursive", [""])[0].lower() == "true"
        files = {
            p: d for p, d in request.repo.files(request.revision).items() if p.startswith(prefix)
        }
        if not files:
            raise Refusal(404, f"{request.path} does not exist", "EntryNotFound")
        folders = {path.rpartition("/")[0] for path in files} - {"", request.path}
        paths = [
            path for path in sorted([*folders, *files]) if deep or "/" not in path[len(prefix) :]
        ]
        start = int(request.query.get("cursor", [0])[0])
        following = f"{self.url}{request.address}?recursive={deep}&cursor={start + PAGE}"
        link = {"Link": f'<{following}>; rel="next"'} if start + PAGE < len(paths) else {}
        page = paths[start : start + PAGE]
        return 200, [_entry(path, files.get(path), request.repo.id_of) for path in page], link

    def _download(self, request):
        commit = request.repo.resolve(request.revision)
        headers, data = {"X-Repo-Commit": commit}, request.repo.files(commit).get(request.path)
        if data is None:
            raise Refusal(404, "Entry not found", "EntryNotFound", **headers)
        headers |= {"ETag": f'"{request.repo.id_of(data)}"', "Accept-Ranges": "bytes"}
        if span := re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers.get("Range", "")):
            first, last = int(span[1]), min(int(span[2] or len(data)), len(data) - 1)
            headers["Content-Range"] = f"bytes {first}-{last}/{len(data)}"
            return 206, data[first : last + 1], headers
        return 200, data, headers

    _head = _download


def _entry(path, data, id_of):
    if data is None:
        return {"type": "directory", "path": path, "size": 0, "oid": id_of(path.encode())}
    entry = {"type": "file", "path": path, "size": len(data), "oid": id_of(data)}
    if is_large(path):
        large = {"oid": sha256(data), "size": len(data), "pointerSize": 130}
        entry |= {"oid": id_of(repr(large).encode()), "lfs": large}
    return entry


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def serve(self):
        hub, parts = self.server.hub, urlsplit(self.path)
        self.address, self.query = parts.path, parse_qs(parts.query)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        step = self.route()
        fault = hub.take_fault(step)
        if step is None:
            answer = Refusal(404, f"The stand-in lacks {self.command} {self.address}").answer
        elif isinstance(fault, int):
            # A careless server quotes the request.
            message = f"Injected for {self.headers.get('Authorization')}"
            answer = Refusal(fault, message, **(hub.rate_limit if fault == 429 else {})).answer
        elif fault == "html":
            answer = 503, b"<html>Service Unavailable</html>", {"Content-Type": "text/html"}
        elif fault not in ("drop", "silence"):
            answer = hub.answer(step, self)
        if fault == "late":
            answer = Refusal(504, "The request took over 60 s").answer
        if callable(fault):
            fault()
        if fault == "silence":
            with contextlib.suppress(OSError):
                self.rfile.read(1)  # Until the client hangs up.
        if fault in ("drop", "lost", "silence"):
            self.close_connection = True
        else:
            self.send(*answer)

    do_GET = do_HEAD = do_POST = do_PUT = serve

    def route(self):
        for method, pattern, step in _ROUTES:
            if method == self.command and (match := re.fullmatch(pattern, self.address)):
                for key in ("name", "revision", "path"):
                    value = match.groupdict().get(key)
                    setattr(self, key, value and unquote(value))
                return step
        return None

    def send(self, status, body, headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, *_):
        pass
