"""The recorded exchanges through the real proxy: how many decode, and agreement with the official SDKs."""

import json
import random
import tempfile
import warnings
from collections import Counter
from pathlib import Path

from benchmarks.bench_ingest import open_data
from benchmarks.report import figure, heading, require_data
from driftline_evaluator.api.local import LocalApi
from driftline_evaluator.records.bodies import Bodies
from driftline_evaluator.records.reader import RecordReader, body_hashes
from tests.support.proxy import RunningProxy
from tests.support.sdk_reading import ROUTE, SdkReader, as_reading, in_random_pieces, replay, replaying
from tests.support.wire import drain, stored_calls, wire_rows

OWN_PROVIDERS = ("openai-chat", "openai-responses", "anthropic")
OF_THE_RUN = ("id", "time", "url", "duration_ms", "first_token_ms", "session_id", "task_id", "category")


def share(name, hits, total, least=None):
    target = "" if least is None else "all" if least == 1 else f"at least {least:.0%}"
    figure(name, f"{hits:,} of {total:,}", target, None if least is None else hits >= least * total)


def record(data, rows, cut):
    """What the clients received, and the stored calls."""
    with (
        replaying(rows, cut) as upstream,
        RunningProxy(data, "--upstream", f"{ROUTE}={upstream.url}") as proxy,
    ):
        received = replay(proxy, rows)
    with open_data(data) as context:
        drain(context)
        calls = sorted(stored_calls(LocalApi(context)), key=lambda call: int(call["category"]))
    assert len(calls) == len(rows), f"{len(calls)} calls for {len(rows)} exchanges"
    return received, calls


def compare_with_sdks(rows, calls):
    counts, differences = Counter(), Counter()
    with replaying(rows) as upstream, warnings.catch_warnings(action="ignore"):
        sdk = SdkReader(upstream.url)
        for number, (row, call) in enumerate(zip(rows, calls, strict=True)):
            try:
                expected = sdk.read(number, row)
            except (AttributeError, TypeError, RuntimeError):
                differences[row["file"], "the SDK fails on it"] += 1
                continue
            if expected:
                found, group = as_reading(call), row["file"] in OWN_PROVIDERS
                counts[group, found == expected] += 1
                differences.update(
                    (row["file"], name) for name in expected if found.get(name) != expected[name]
                )
    heading("Text, tool calls and tokens as the openai or anthropic SDK reads them")
    share("OpenAI and Anthropic", counts[True, True], counts[True, True] + counts[True, False], 1)
    share("compatible providers", counts[False, True], counts[False, True] + counts[False, False])
    for (file, field), count in sorted(differences.items()):
        figure(f"  {file}: {field}", count)


def rebuilt_requests(data, calls):
    with open_data(data) as context:
        rows = {row["id"]: row for row in context.store.select("SELECT * FROM calls FINAL")}
        reader = RecordReader(Bodies(context.store, map(body_hashes, rows.values())))
        return [reader.request(rows[call["id"]]) for call in calls]


def content(call):
    fields = {name: value for name, value in call.items() if name not in OF_THE_RUN}
    return fields | {"tool_calls": [(each["name"], each["arguments"]) for each in call["tool_calls"]]}


def main():
    require_data("wire")
    rows = wire_rows()
    with tempfile.TemporaryDirectory() as name:
        whole, pieces = Path(name) / "whole", Path(name) / "pieces"
        received, calls = record(whole, rows, lambda body: [body])
        requests = rebuilt_requests(whole, calls)
        streams = [(row, call) for row, call in zip(rows, calls, strict=True) if row["stream"]]
        _, recut = record(pieces, [row for row, _ in streams], in_random_pieces(random.Random(1)))
    heading(f"{len(rows):,} recorded exchanges, through the proxy into the store")
    unchanged = [
        (row["status"], row["response_body"].encode()) == got for row, got in zip(rows, received, strict=True)
    ]
    share("received byte for byte", sum(unchanged), len(rows), 1)
    share(
        "decoded", sum(bool(call["dialect"]) and not call["decode_error"] for call in calls), len(rows), 0.99
    )
    sent = [
        (json.loads(row["request_body"]), got)
        for row, got in zip(rows, requests, strict=True)
        if row["request_body"]
    ]
    share("requests rebuilt as equal JSON", sum(body == got for body, got in sent), len(sent), 1)
    same = [content(call) == content(other) for (_, call), other in zip(streams, recut, strict=True)]
    share("streams that give the same record when cut at random", sum(same), len(same), 1)
    compare_with_sdks(rows, calls)


if __name__ == "__main__":
    main()
