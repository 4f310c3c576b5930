"""The voice front: the narrator, the speech models, the talk key and the vocabulary."""
