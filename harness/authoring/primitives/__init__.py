"""The closed set of things that an authored tool can be."""
