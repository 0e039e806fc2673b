name: art30
version: "0.3.0"
config-version: 2
require-dbt-version: ">=1.10.0"

macro-paths: [macros]

on-run-start: "{{ art30.on_run_start() }}"
on-run-end: "{{ art30.on_run_end(results) }}"
