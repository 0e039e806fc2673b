"""Brings what owners answered and what the officer decided and approved into the record."""
