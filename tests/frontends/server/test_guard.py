"""Who may call the server, and `memoranda serve` itself."""

import http.client
import os
import re
import signal
import subprocess
import sys
from contextlib import closing

import httpx2
import pytest

from memoranda import Memory
from memoranda.assistant.frontends.server import Server, guard
from memoranda.errors import InputError
from support.serving import eventually, history, serving


def test_every_route_but_health_needs_the_token(server):
    paths = server.client.get("/openapi.json").json()["paths"]
    assert {"/chat", "/chat/stream", "/recall", "/sessions", "/facts", "/import", "/forget"} < paths.keys()
    with httpx2.Client(base_url=server.url, trust_env=False) as stranger:
        assert stranger.get("/health").json() == {"status": "ok"}
        del paths["/health"]
        for given in (b"", b"Bearer", b"Bearer wrong", b"Bearer \xe9", f"Basic {server.token}".encode()):
            for path, method in ((path, method) for path, methods in paths.items() for method in methods):
                response = stranger.request(method, path, headers={"Authorization": given})
                assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer"), path
        assert stranger.get("/facts", params={"token": server.token}).status_code == 401
        assert stranger.get("/static/%2e%2e/app.py").status_code == 404


def test_host_and_origin_must_be_the_servers_own(server):
    port = server.listener.getsockname()[1]
    for headers, status in [
        ({"Host": f"localhost:{port}"}, 200),
        ({"Host": f"[::1]:{port}"}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),  # through a forwarded port
        ({"Origin": server.url}, 200),
        ({"Host": f"other.example:{port}"}, 403),
        ({"Host": f"localhost.other.example:{port}"}, 403),
        ({"Host": f"192.0.2.1:{port}"}, 403),
        ({"Host": ""}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": f"http://127.0.0.1:{port + 1}"}, 403),
        ({"Origin": "null"}, 403),
    ]:
        for path in ("/", "/facts"):
            response = server.client.get(path, headers=headers)
            assert response.status_code == status, headers
            assert "access-control-allow-origin" not in response.headers


def test_every_response_has_a_strict_policy_and_is_never_cached(server):
    for path in ("/", "/docs", "/static/main.js", "/facts", "/absent"):
        headers = server.client.get(path).headers
        policy = dict(rule.split(" ", 1) for rule in headers["Content-Security-Policy"].split("; "))
        assert policy["default-src"] == "'none'"
        assert set(" ".join(policy.values()).split()) == {"'none'", "'self'", "data:"}
        assert headers["Cache-Control"] == "no-store"


def test_a_body_over_the_limit_is_refused_whether_or_not_it_says_its_size(server, monkeypatch):
    monkeypatch.setattr(guard, "BODY_BYTES", 1000)
    monkeypatch.setattr(guard, "UPLOAD_BYTES", 5000)
    for path, size in (("/chat", 1001), ("/import?name=a.md", 5001)):
        for content in (b"x" * size, iter([b"x" * (size - 1), b"x"])):
            assert server.client.post(path, content=content).status_code == 413
    assert server.memory.sessions(kind=None) == []
    assert server.client.post("/import?name=a.md", content="word " * 1000).status_code == 200


def test_an_upload_that_is_cut_off_imports_nothing(server):
    body = history("The first turn.").encode()
    headers = {"Authorization": f"Bearer {server.token}", "Content-Length": len(body) + 100}
    with closing(http.client.HTTPConnection(*server.listener.getsockname())) as connection:
        connection.request("POST", "/import?name=history.jsonl", body, headers)
    assert server.client.get("/health").is_success
    server.stop()
    assert server.memory.sessions() == []


def test_a_port_or_token_that_cannot_be_used_is_explained(server, home):
    with pytest.raises(InputError, match=r"already in use.*--port"):
        Server(server.memory, *server.listener.getsockname())
    with Memory(home, token="clé") as memory, pytest.raises(InputError, match="MEMORANDA_TOKEN"):
        Server(memory, "127.0.0.1", 0)


def test_the_generated_token_outlasts_a_restart_and_only_its_owner_can_read_it(server, home):
    with serving(server.memory) as second:
        assert second.token == server.token
    assert (home / "serve-token").stat().st_mode & 0o077 == 0
    (home / "serve-token").unlink()
    with serving(server.memory) as third:
        assert third.token != server.token


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGHUP"])
def test_the_command_prints_its_link_and_tidies_up_when_told_to_end(model, memory, tmp_path, ending):
    if signal.getsignal(ending := getattr(signal, ending)) == signal.SIG_IGN:
        pytest.skip("Under nohup, the server ignores it too.")
    environment = os.environ | model.environment | {"MEMORANDA_TOKEN": "my token", "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-m", "memoranda", "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as serve:
        try:
            url = re.fullmatch(r"(http://127\.0\.0\.1:\d+)/#token=my%20token\n", serve.stdout.readline())[1]
            headers = {"Authorization": "Bearer my token"}
            with httpx2.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as client:
                model.reflecting.clear()
                attached = [client.post("/attachments?name=private.txt", content="Private.").json()["id"]]
                client.post("/chat", json={"session_id": "s1", "message": "Hello.", "attachments": attached})
                client.post("/attachments?name=private.txt", content="Never sent.")
            assert list(tmp_path.glob("*/private.txt"))
            eventually(lambda: model.reflections)
            serve.send_signal(ending)
            model.reflecting.set()
            assert (serve.communicate(timeout=60), serve.returncode) == (("", ""), 0)
        finally:
            serve.kill()
    assert memory.session("s1").summary == model.reflection["summary"]
    assert not list(tmp_path.glob("*/private.txt"))
