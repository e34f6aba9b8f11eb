"""From the spool to rows: decode, mask, price and store."""
