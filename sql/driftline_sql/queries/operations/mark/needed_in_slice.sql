SELECT key FROM marks
WHERE run = {run:UInt64} AND startsWith(kind, 'needed') AND key % {slices:UInt32} = {slice:UInt32}
