import os
import random
import sys
import threading

import pytest

from driftline_proxy.capture import ChannelEnd, Ending, Exchange, Frame, Transport
from driftline_proxy.spool import segment, writer
from driftline_proxy.spool.format import MIB, Kind, Record
from driftline_proxy.spool.reader import SpoolReader
from driftline_proxy.spool.recording import Recording
from driftline_proxy.spool.status import spool_status
from driftline_proxy.spool.writer import SpoolWriter, append_report
from tests.support.commands import wait_until
from tests.support.proxy import files_holding


@pytest.fixture
def spool(tmp_path):
    return tmp_path / "spool"


@pytest.fixture
def live(spool):
    opened = SpoolWriter(spool)
    yield opened
    opened.close()


def begin(to, body=b"question"):
    recording = Recording(to, 32 * MIB, "up", "POST", "http://up/x", [("a", "b")])
    recording.request_bytes(body)
    recording.flush()
    return recording


def call(to, body=b"question", answer=b"answer"):
    recording = begin(to, body)
    recording.response_head(200, [])
    recording.response_bytes(answer)
    recording.end(Ending.COMPLETE)


def channel(to):
    recording = Recording(to, MIB, "tools", "STDIO", "stdio:tools", [])
    recording.become_channel(Transport.STDIO)
    return recording


def bodies(items):
    return [item.request_body if isinstance(item, Exchange) else item.data for item in items]


def segments(spool):
    return sorted(spool.glob("*.v1"))


def test_what_is_not_committed_comes_again_the_same(spool, live):
    for number in range(3):
        call(live, b"%d" % number)
    reader = SpoolReader(spool)
    assert bodies(reader.poll(1)) == [b"0"]
    reader.commit()
    rest = reader.poll()

    assert bodies(rest) == [b"1", b"2"] and reader.poll() == []
    assert SpoolReader(spool).poll() == rest
    reader.rewind()
    assert reader.poll() == rest
    reader.commit()
    assert SpoolReader(spool).poll() == []
    assert {len(exchange.opening.id) for exchange in rest} == {24}


def test_committed_bodies_leave_the_disk_while_a_stream_stays_open(spool, live):
    stream = begin(live, b"long")
    call(live, b"private question", b"private answer")
    stream.response_head(200, [])
    stream.response_bytes(b"one ")
    stream.flush()
    one_off = SpoolReader(spool)
    assert bodies(one_off.poll()) == [b"private question"]
    one_off.commit()
    assert not files_holding(spool, "private")

    stream.response_bytes(b"two")
    stream.end(Ending.COMPLETE)
    [exchange] = SpoolReader(spool).poll()
    assert (exchange.request_body, exchange.response_body) == (b"long", b"one two")


def test_a_dead_writers_calls_come_with_what_was_captured_and_its_files_go(spool, live):
    begin(live)
    reader = SpoolReader(spool)
    assert reader.poll() == []
    live.close()

    [exchange] = reader.poll()
    assert (exchange.ending, exchange.status, exchange.request_body) == (
        Ending.WRITER_DIED,
        None,
        b"question",
    )
    reader.commit()
    assert segments(spool) == []


def test_held_frames_come_again_until_released(spool, live):
    tools = channel(live)
    for data in (b"answered", b"waiting", b"noted"):
        tools.frame(True, data)
    reader = SpoolReader(spool)
    waiting = reader.poll()[1]
    reader.commit(hold=[waiting.id])
    assert not files_holding(spool, "answered")
    assert reader.poll() == [] and reader.status().waiting_bytes == 0
    assert SpoolReader(spool).poll() == [waiting]

    live.close()
    [end] = reader.poll()
    assert isinstance(end, ChannelEnd) and end.ending is Ending.WRITER_DIED
    reader.commit(hold=[waiting.id])
    assert SpoolReader(spool).poll() == [waiting, end]
    reader.commit()
    assert segments(spool) == []


def test_writers_are_merged_by_time(spool, live):
    other = SpoolWriter(spool)
    for number in range(6):
        call((live, other)[number % 2], b"%d" % number)
    append_report(spool, "hook", b"6")
    other.close()
    reader = SpoolReader(spool)
    assert bodies(reader.poll(3) + reader.poll()) == [b"%d" % number for number in range(7)]


def test_a_batch_is_bounded_in_bytes(spool, live):
    for _ in range(5):
        call(live, b"x" * 12 * MIB)
    reader = SpoolReader(spool)
    assert [len(reader.poll()), len(reader.poll())] == [3, 2]


@pytest.mark.skipif(sys.platform != "linux", reason="holes are punched on Linux only")
def test_an_open_channel_does_not_keep_the_space_around_it(spool, live):
    channel(live).flush()
    for _ in range(20):
        call(live, b"x" * MIB)
    reader = SpoolReader(spool)
    assert len(reader.poll()) == 20
    reader.commit()
    oldest, _ = segments(spool)
    assert oldest.stat().st_blocks * 512 < MIB


def test_status_counts_finished_calls_that_wait(spool, live):
    reader = SpoolReader(spool)
    begin(live)
    assert (reader.status().waiting_bytes, reader.status().lag_seconds) == (0, 0)
    call(live, b"x" * 5000)
    reader.poll()
    assert reader.status().waiting_bytes > 5000 and reader.status().lag_seconds > 0
    reader.commit()
    assert reader.status().waiting_bytes == spool_status(spool).waiting_bytes == 0


def test_a_record_that_is_still_being_written_is_waited_for(spool, live):
    call(live)
    [file] = segments(spool)
    content = file.read_bytes()
    file.write_bytes(b"")
    reader, items = SpoolReader(spool), []
    with file.open("ab", buffering=0) as growing:
        for index in range(len(content)):
            growing.write(content[index : index + 1])
            items += reader.poll()
    assert [(item.ending, item.response_body) for item in items] == [(Ending.COMPLETE, b"answer")]
    assert reader.status().corrupt == 0


@pytest.mark.parametrize("seed", range(30))
def test_damage_costs_only_the_call_that_it_hits(spool, live, seed, monkeypatch):
    monkeypatch.setattr(segment, "_READ_BYTES", 97 + seed * 100)
    chance, ends = random.Random(seed), [0]
    for number in range(8):
        call(live, b"%d" % number, chance.randbytes(chance.randrange(500)))
        ends.append(segments(spool)[0].stat().st_size)
    if seed % 2:
        live.close()
    hit = chance.randrange(7)
    with segments(spool)[0].open("r+b") as file:
        place = chance.randrange(ends[hit], ends[hit + 1])
        os.pwrite(file.fileno(), bytes([os.pread(file.fileno(), 1, place)[0] ^ 0x40]), place)

    reader = SpoolReader(spool)
    whole = [item for item in reader.poll() if item.ending is Ending.COMPLETE]
    reader.commit()

    assert bodies(whole) == [b"%d" % number for number in range(8) if number != hit]
    assert spool_status(spool).corrupt == 1
    assert SpoolReader(spool).poll() == [] and spool_status(spool).corrupt == 1


def test_a_torn_tail_and_a_poisonous_record_block_nothing(spool, live):
    live.append([Record(Kind.OPENING, 99, 0.0, b"not json")])
    call(live, b"kept")
    call(live, b"torn")
    live.close()
    os.truncate(segments(spool)[0], segments(spool)[0].stat().st_size - 3)
    (spool / "notes.txt").write_text("not ours")

    reader = SpoolReader(spool)
    assert [item.ending for item in reader.poll()] == [Ending.COMPLETE, Ending.WRITER_DIED]
    reader.commit()
    assert reader.status().corrupt == 2 and segments(spool) == []


def test_at_the_cap_new_calls_are_counted_and_recording_resumes_once_drained(spool):
    capped = SpoolWriter(spool, cap_bytes=10_000).start()
    under_way = begin(capped)
    for _ in range(5):
        call(capped, b"x" * 6000)
    under_way.end(Ending.COMPLETE)
    reader = SpoolReader(spool)
    assert len(reader.poll()) == 3
    reader.commit()

    wait_until(lambda: not reader.poll() and capped.has_room(), "room")
    call(capped, b"later")
    capped.close()
    assert bodies(reader.poll()) == [b"later"]
    assert spool_status(spool).dropped == 3


def test_a_call_cut_by_a_full_disk_ends_as_dropped(spool, live, monkeypatch):
    recording = begin(live)
    write = os.write
    with monkeypatch.context() as full:
        full.setattr(os, "write", lambda descriptor, data: write(descriptor, data[:10]))
        recording.response_bytes(b"lost")
        recording.end(Ending.COMPLETE)
    call(live, b"later")
    live.close()

    reader = SpoolReader(spool)
    assert [item.ending for item in reader.poll()] == [Ending.COMPLETE, Ending.DROPPED]
    reader.commit()
    assert (reader.status().dropped, reader.status().corrupt) == (1, 0)


def test_a_report_into_a_broken_spool_does_not_raise(tmp_path):
    (tmp_path / "file").touch()
    assert not append_report(tmp_path / "file" / "spool", "hook", b"{}")
    assert SpoolReader(tmp_path / "file" / "spool").poll() == []


@pytest.mark.parametrize("seed", range(5))
def test_readers_that_come_and_go_beside_a_busy_writer_commit_each_item_once(spool, live, seed, monkeypatch):
    monkeypatch.setattr(writer, "SEGMENT_BYTES", 3000)
    chance = random.Random(seed)

    def write():
        tools, under_way = channel(live), []
        for number in range(300):
            under_way.append(begin(live, b"call %d" % number))
            tools.frame(True, b"frame %d" % number)
            if number > 10:
                under_way.pop(number % 7).end(Ending.COMPLETE)
        for recording in [*under_way, tools]:
            recording.end(Ending.COMPLETE)
        live.close()

    writing = threading.Thread(target=write)
    writing.start()
    reader, stored = SpoolReader(spool), []
    while writing.is_alive() or segments(spool):
        batch = reader.poll(chance.randrange(1, 40))
        if chance.random() < 0.8:
            stored += batch
            reader.commit()
        else:
            reader = SpoolReader(spool)

    expected = [b"%b %d" % (kind, number) for kind in (b"call", b"frame") for number in range(300)]
    assert sorted(bodies(item for item in stored if not isinstance(item, ChannelEnd))) == sorted(expected)
    assert {item.ending for item in stored if not isinstance(item, Frame)} == {Ending.COMPLETE}
    assert spool_status(spool).corrupt == 0
