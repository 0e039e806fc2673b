"""`qedro dbt diff`: what a change to a project would do to the record, from two manifests."""
