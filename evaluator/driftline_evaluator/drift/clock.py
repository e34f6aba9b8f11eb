"""Time in blocks: quarters of a day in the configured zone, counted from 1970."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo

import numpy as np
from numpy.typing import NDArray

DAY = 4
WEEK = 7 * DAY
BLOCK_HOURS = 24 // DAY

_FIRST_DAY = date(1970, 1, 1)
_SATURDAY = 5


def block_of(moment: datetime, zone: tzinfo) -> int:
    local = moment.astimezone(zone)
    return (local.date() - _FIRST_DAY).days * DAY + local.hour // BLOCK_HOURS


def start_of(block: int, zone: tzinfo) -> datetime:
    day, quarter = divmod(block, DAY)
    local = datetime.combine(_FIRST_DAY + timedelta(days=day), time(quarter * BLOCK_HOURS), zone)
    return local.astimezone(UTC)


def day_start(block: int) -> int:
    return block - block % DAY


def is_weekend(blocks: NDArray[np.int64]) -> NDArray[np.bool_]:
    return (blocks // DAY + _FIRST_DAY.weekday()) % 7 >= _SATURDAY
