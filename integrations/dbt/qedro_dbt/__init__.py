"""Qedro's dbt integration. Only `transformer.ProcessingTransformer` is public; see docs/engineer/dbt.md."""
