"""One turn: what the words call for, what the model is given, and the loop that runs its calls."""
