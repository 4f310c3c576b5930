"""The local API: the one door behind `voicebox ctl`, `voicebox serve` and the lent tools."""
