"""What a person has written down: adding to it, changing it, and finding things in it."""
