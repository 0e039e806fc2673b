"""Reads what a person wrote, in English, German or French. No report parses text itself.

A text is blank, understood, or kept as written. It is understood only if the whole of it is known, and only
then may it say something reassuring. Single words in any other text can raise a question, and settle none.
The word lists are data, in words.toml and countries.toml.
"""
