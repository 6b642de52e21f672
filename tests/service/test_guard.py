import shutil
import socket
import ssl
import subprocess
from contextlib import ExitStack

import httpx
import pytest
from fastapi import APIRouter, Response
from websockets.exceptions import InvalidStatus

from slu._apps.service.access import Access
from slu._apps.service.limits import Limits
from slu._apps.service.sockets import Tls

TOKEN = "a-token-for-the-tests"
BEARER = {"authorization": f"Bearer {TOKEN}"}
TEXT = {"text": "stop"}
POST = b"POST /parse HTTP/1.1\r\nhost: localhost\r\n"


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://elsewhere.test"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"},
        {"sec-fetch-site": "same-site", "sec-fetch-dest": "iframe"},
        {"host": "rebound.test", "origin": "http://rebound.test"},
        {"host": "localhost.rebound.test"},
        {"host": "["},
    ],
)
def test_a_page_from_elsewhere_can_neither_call_nor_read(demo, headers):
    for method, path in (
        ("POST", "/parse"),
        ("POST", "/examples"),
        ("GET", "/health"),
        ("OPTIONS", "/parse"),
    ):
        response = demo.http.request(method, path, json=TEXT, headers=headers)
        assert response.status_code == 403 and "access-control-allow-origin" not in response.headers
    assert not demo.heard


def test_nor_open_a_websocket(demo):
    with pytest.raises(InvalidStatus, match="403"):
        demo.listen(origin="http://elsewhere.test")


def test_our_own_page_and_links_to_it_are_let_in(demo):
    own = {"host": "localhost:80", "origin": "http://localhost:80", "sec-fetch-site": "same-origin"}
    assert demo.http.post("/parse", json=TEXT, headers=own).is_success
    link = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    assert "frame-ancestors 'self'" in demo.http.get("/docs", headers=link).headers["content-security-policy"]


def test_the_token_guards_all_but_health(start):
    added = APIRouter()
    added.get("/")(lambda: "a later page")
    running = start(access=Access(TOKEN, ("Voice.test",)), routers=[added])
    for headers in (
        {},
        {"authorization": "Bearer wrong"},
        {"authorization": b"Bearer \xff"},
        {"cookie": "a=b"},
    ):
        for path in ("/", "/docs", "/openapi.json", "/parse", "/examples", "/health/", "/login/%2E%2E/docs"):
            assert running.http.get(path, headers=headers).status_code == 401
    with pytest.raises(InvalidStatus, match="401"):
        running.listen()
    assert running.http.get("/health").json() == {"status": "ok"}
    assert "light" in running.http.get("/health", headers=BEARER).json()["model"]["intents"]
    assert running.http.get("/", headers=BEARER | {"host": "voice.test:8000"}).json() == "a later page"
    assert running.http.get("/", headers=BEARER | {"host": "other.test"}).status_code == 403


def test_a_browser_logs_in_and_out(start):
    running = start(access=Access(TOKEN))
    assert running.http.get("/docs", headers={"accept": "text/html"}).headers["location"] == "/login"
    assert running.http.post("/login", data={"token": "wrong"}).status_code == 401
    assert running.http.post("/login", data={"token": "x" * 5000}).status_code == 413
    cookie = running.http.post("/login", data={"token": f"{TOKEN} "}).headers["set-cookie"]
    assert "HttpOnly" in cookie and TOKEN not in cookie
    assert running.http.post("/parse", json=TEXT).is_success
    assert running.http.post("/parse", json=TEXT, headers={"origin": "http://a.test"}).status_code == 403
    with running.listen(additional_headers={"cookie": cookie.partition(";")[0]}) as stream:
        assert stream.response.status_code == 101
    running.http.post("/logout")
    assert running.http.post("/parse", json=TEXT).status_code == 401


@pytest.mark.skipif(not shutil.which("openssl"), reason="a certificate needs openssl")
def test_https(start, tmp_path):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=slu"
    command += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    running = start(access=Access(TOKEN), tls=Tls(tmp_path / "cert.pem", tmp_path / "key.pem"))
    trust = ssl.create_default_context(cafile=tmp_path / "cert.pem")
    response = httpx.post(
        f"https://{running.place}/login", data={"token": TOKEN}, verify=trust, trust_env=False
    )
    assert "Secure" in response.headers["set-cookie"]


def sent(running, data):
    client = socket.create_connection(running.address, timeout=60)
    client.sendall(data)
    return client


def test_stalled_oversized_and_senseless_requests_are_cut_off(start):
    running = start(limits=Limits(idle=0.5, body_bytes=1000))
    answers = {
        b"": b"",
        POST: b"",
        POST + b"content-length: 9\r\n\r\n{": b"408",
        POST + b"content-length: 1001\r\n\r\n": b"413",
        POST + b"transfer-encoding: chunked\r\n\r\n" + b"1\r\na\r\n" * 1001: b"413",
        b"\0\xff rubbish\r\n\r\n": b"400",
    }
    sent(running, POST + b"content-length: 9\r\n\r\n{").close()
    for client, status in [(sent(running, data), status) for data, status in answers.items()]:
        with client, client.makefile("rb") as answer:
            assert answer.read()[9:12] == status


def test_a_client_that_never_reads_is_dropped(start, until):
    added = APIRouter()
    added.get("/big")(lambda: Response(bytes(30_000_000)))
    running = start(limits=Limits(idle=0.3), routers=[added])
    with sent(running, b"GET /big HTTP/1.1\r\nhost: localhost\r\n\r\n") as client:
        assert client.recv(12) == b"HTTP/1.1 200"
        until(lambda: not running.server.server_state.connections)


def test_idlers_make_way_and_busy_connections_do_not(start):
    running = start(limits=Limits(connections=3, idle=60))
    with ExitStack() as stack:
        idlers = [stack.enter_context(sent(running, b"")) for _ in range(6)]
        assert running.http.get("/health").is_success
        assert idlers[0].recv(1) == b""
        for _ in range(3):
            stack.enter_context(running.listen())
        assert b"503" in stack.enter_context(sent(running, b"")).recv(100)
