"""What differs by desktop: the hotkey, the launcher, and the checks made before Qt loads."""
