"""Commands and the service change one model at once, and are killed at random. No answered change is lost."""

import multiprocessing
import random
import socket
import time
from contextlib import suppress

import httpx
import pytest
import writers

import slu
from slu._apps.teach.workbook import Workbook

THINGS = ["door", "window", "garden", "table"]
KILLS = 3
PRELOADED = ["slu._cli.app", "slu._apps.console.routes", "slu._apps.service.app", "slu._apps.service.server"]
"""The fork server imports these once, so that a killed writer starts again at once."""


def lines_of(log, kind):
    lines = log.read_text().splitlines() if log.exists() else []
    return [line.removeprefix(f"{kind} ") for line in lines if line.startswith(kind)]


@pytest.mark.parametrize(("seed", "in_a_folder"), [(0, False), (1, True)])
def test_every_acknowledged_change_is_kept(seed, in_a_folder, tmp_path, until):
    rng, log, model = random.Random(seed), tmp_path / "log", tmp_path / "home" / "model"
    (first := tmp_path / "first.ini").write_text(
        "[stop]\nstop\n" + "".join(f"[sell {thing}]\nsell the {thing}\n" for thing in THINGS)
    )
    slu.learn(templates=[first], encoder="none").save(model)

    def update(verb, thing):
        (table := tmp_path / f"{verb}-{thing}.csv").write_text(
            f"text,intent\n{verb} the {thing},{verb} {thing}"
        )
        return f"{verb} {thing}", ["update", model, table, "--jobs", 1]

    work = {verb: [update(verb, thing) for thing in THINGS] for verb in ("open", "paint")}
    work["sell"] = [(f"sell {thing}", ["forget", model, "--intent", f"sell {thing}"]) for thing in THINGS]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    running = {}

    def restart(name):
        if name in running:
            running[name].kill()
            running[name].join()
        left = [each for each in work.get(name, []) if each[0] not in lines_of(log, "began")]
        service = writers.serve, (model.parent if in_a_folder else model, port)
        target, arguments = service if name == "service" else (writers.run_commands, (left, log))
        running[name] = context.Process(target=target, args=arguments)
        running[name].start()

    def is_served():
        with suppress(httpx.TransportError):
            return http.get("/health").is_success

    victims = ["service", *rng.choices(list(work), k=KILLS - 1), *[None] * (len(THINGS) - KILLS)]
    rng.shuffle(victims)
    with httpx.Client(
        base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False, verify=False
    ) as http:
        try:
            restart("service")
            until(is_served)
            for name in work:
                restart(name)
            for thing, victim in zip(THINGS, victims, strict=True):
                example = {"text": f"wash the {thing}", "meanings": [{"intent": f"wash {thing}"}]}
                http.post("/examples", json=example).raise_for_status()
                writers.note(log, f"done wash {thing}")
                time.sleep(rng.uniform(0, 0.2))
                if victim:
                    restart(victim)
                assert "stop" in slu.Model.load(model).intents
                until(is_served)
            for name in work:
                running[name].join(120)
            http.post("/console/learn", params={"afresh": in_a_folder})
            until(lambda: http.get("/console/state").json()["learning"]["status"] == "current")
        finally:
            for process in running.values():
                process.kill()
                process.join()

    done, final = lines_of(log, "done"), slu.Model.load(model)
    assert not lines_of(log, "failed") and len(done) >= 4 * len(THINGS) - KILLS
    for name in done:
        heard = final.parse_text(name.replace(" ", " the ")).intent
        assert heard == (None if name.startswith("sell") else name)
    assert len(Workbook(model).takes()) == in_a_folder * len(THINGS)
