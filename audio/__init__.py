"""Sound: devices, voice detection, endpointing, echo, playout and the ledger."""
