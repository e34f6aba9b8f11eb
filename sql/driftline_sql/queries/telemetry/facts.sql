SELECT * EXCEPT (envelope, system, tools, history, reply, raw, link_keys) FROM calls
