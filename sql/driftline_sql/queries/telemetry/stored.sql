-- Counted from the parts' metadata, so a call that was written twice counts twice until they merge.
SELECT count() AS calls FROM calls
