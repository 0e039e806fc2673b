"""Reads what a person wrote, in English, German or French. No report parses text itself.

The word lists are data, in words.toml and countries.toml.
"""
