"""`driftline up` under a steady light load: memory and parts over time, and CPU once it is idle."""

import argparse
import json
import random
import re
import tempfile
import time
import uuid
from collections import Counter, defaultdict
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

import psutil

from benchmarks.report import figure, heading
from tests.support.service import RunningService
from tests.support.upstream import ScriptedUpstream, json_reply
from tests.support.wire import chat_answer

OPEN_CHATS = 40
STAGES = 6
SETTLE_SECONDS, IDLE_SECONDS = 20, 60
# ClickHouse slows inserts down from 1,000 parts in a partition.
MOST_PARTS = 100
WORDS = "order refund invoice parcel address card plan seat flight hotel 订单 退款 发票 地址 会员".split()  # noqa: SIM905
PART = re.compile(r"(\w+?)_(\d+)_(\d+)_\d+(?:_\d+)?")


@dataclass
class Sample:
    megabytes: float
    active_parts: int
    fullest_table: int
    parts_on_disk: int


def sentence(words):
    return f"{' '.join(random.choices(WORDS, k=words))} {random.randrange(10**6)}"


class Chats:
    """Interleaved chats of one to eight turns, with no session ids."""

    def __init__(self, proxy_url):
        self._connection = HTTPConnection(proxy_url.removeprefix("http://"), timeout=60)
        self._open = [self._new() for _ in range(OPEN_CHATS)]

    def _new(self):
        return random.randint(1, 8), [{"role": "system", "content": "You help the shop's customers."}]

    def take_turn(self):
        number = random.randrange(OPEN_CHATS)
        turns, messages = self._open[number]
        messages.append({"role": "user", "content": f"Please help with {sentence(15)}"})
        body = json.dumps({"model": "gpt-4o", "messages": messages})
        self._connection.request("POST", "/v1/chat/completions", body, {"Content-Type": "application/json"})
        messages.append(json.load(self._connection.getresponse())["choices"][0]["message"])
        if len(messages) > 2 * turns:
            self._open[number] = self._new()


def answer(_):
    return json_reply(chat_answer(sentence(80), id=f"chatcmpl-{uuid.uuid4().hex}"))


def count_parts(store):
    """Active parts by table, and all parts. The evaluator holds the store, so this reads its folders."""
    blocks = defaultdict(list)
    for table in (store / "store").glob("*/*"):
        for found in filter(None, (PART.fullmatch(each.name) for each in table.iterdir())):
            if not found[1].startswith(("tmp", "delete")):
                blocks[table, found[1]].append((int(found[2]), -int(found[3])))
    active = Counter()
    for (table, _), ranges in blocks.items():
        reached = -1
        for first, negated_last in sorted(ranges):
            if first > reached:  # otherwise a merged part covers it
                active[table] += 1
                reached = -negated_last
    return active, sum(map(len, blocks.values()))


def processes(up):
    supervisor = psutil.Process(up.process.pid)
    return [supervisor, *supervisor.children(recursive=True)]


def sample(up, data):
    active, on_disk = count_parts(data / "store")
    megabytes = sum(each.memory_info().rss for each in processes(up)) / 1e6
    return Sample(megabytes, active.total(), max(active.values()), on_disk)


def cpu_seconds(up):
    return sum(sum(each.cpu_times()[:2]) for each in processes(up))


def run_stage(up, upstream, chats, data, seconds, rate):
    started, samples = time.monotonic(), []
    for call in range(round(seconds * rate)):
        time.sleep(max(0, started + call / rate - time.monotonic()))
        chats.take_turn()
        upstream.next_request()
        if call % (5 * rate) == 0:
            samples.append(sample(up, data))
    return samples


def report_stages(stages):
    memory = [median(each.megabytes for each in stage) for stage in stages]
    growth = memory[-1] / memory[STAGES // 2 - 1] - 1
    figure("memory, last stage against the middle one", f"{growth:+.1%}", "at most +10%", growth <= 0.1)
    fullest = max(each.fullest_table for stage in stages for each in stage)
    figure("most active parts in one table", fullest, f"at most {MOST_PARTS}", fullest <= MOST_PARTS)


def report_idle(up):
    time.sleep(SETTLE_SECONDS)
    before = cpu_seconds(up)
    time.sleep(IDLE_SECONDS)
    share = (cpu_seconds(up) - before) / IDLE_SECONDS
    figure("idle CPU, all processes", f"{share:.1%} of a core", "under 2%", share < 0.02)


def soak(data, minutes, rate):
    heading(f"Soak: {rate} calls a second for {minutes:g} minutes through `driftline up --no-dashboard`")
    seconds, stages = minutes * 60 / STAGES, []
    with ScriptedUpstream(answer) as upstream, RunningService(data, "--upstream", upstream.url) as up:
        chats, evaluator, cpu = Chats(up.proxy_url), up.part("evaluator"), cpu_seconds(up)
        for number in range(1, STAGES + 1):
            stages.append(stage := run_stage(up, upstream, chats, data, seconds, rate))
            figure(
                f"stage {number}: median memory; most parts, active and on disk",
                f"{median(each.megabytes for each in stage):,.0f} MB; "
                f"{max(each.active_parts for each in stage)}, {max(each.parts_on_disk for each in stage)}",
            )
        figure("CPU under this load", f"{(cpu_seconds(up) - cpu) / (minutes * 60):.0%} of a core")
        report_stages(stages)
        up.api.post("pipeline/catch-up")
        sent, stored = STAGES * round(seconds * rate), up.api.get("ingest/status")["calls"]
        figure("calls stored", f"{stored:,} of {sent:,}", "all", stored == sent)
        report_idle(up)
        assert evaluator.is_running(), f"the evaluator was restarted\n{up.log}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--rate", type=int, default=10, help="calls a second")
    options = parser.parse_args()
    random.seed(1)
    with tempfile.TemporaryDirectory() as folder:
        soak(Path(folder), options.minutes, options.rate)


if __name__ == "__main__":
    main()
