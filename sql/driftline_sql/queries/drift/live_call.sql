-- A call that was recorded as it happened. Imported history that simply ends is not traffic that stopped.
(source IN ('proxy', 'stdio') OR toInt64(version / 1e6) - toUnixTimestamp(time) BETWEEN -60 AND 3600)
