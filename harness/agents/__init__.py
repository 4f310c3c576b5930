"""The coding agents that are installed: finding them, and handing work to them."""
