"""Reads what people wrote: the config, the vocabulary, declared activities, registers and reviews."""
