"""The left-hand pane: what was said and done, and the ways to say more."""
