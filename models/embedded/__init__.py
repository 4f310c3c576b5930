"""The chat model that runs inside Voicebox, on llama.cpp."""
