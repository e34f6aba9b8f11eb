"""Time in blocks: quarters of a day in the configured zone, counted from 1970."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo

DAY = 4
WEEK = 7 * DAY
BLOCK_HOURS = 24 // DAY

_FIRST_DAY = date(1970, 1, 1)


def block_of(moment: datetime, zone: tzinfo) -> int:
    local = moment.astimezone(zone)
    return (local.date() - _FIRST_DAY).days * DAY + local.hour // BLOCK_HOURS


def start_of(block: int, zone: tzinfo) -> datetime:
    day, quarter = divmod(block, DAY)
    local = datetime.combine(_FIRST_DAY + timedelta(days=day), time(quarter * BLOCK_HOURS), zone)
    return local.astimezone(UTC)


def day_start(block: int) -> int:
    return block - block % DAY
