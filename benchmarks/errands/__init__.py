"""Everyday requests, judged by what a person would find afterwards."""
