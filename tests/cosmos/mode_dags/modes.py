"""A seed and two models in Cosmos's watcher mode, and in one task that times out once."""

import os
import signal
import time
from datetime import timedelta
from pathlib import Path
from threading import Thread

from airflow.sdk import DAG
from cosmos import (
    DbtBuildLocalOperator,
    DbtDag,
    ExecutionConfig,
    ExecutionMode,
    InvocationMode,
    ProfileConfig,
    ProjectConfig,
)

from qedro_airflow import declare

PROJECT = Path(os.environ["AIRFLOW_HOME"], "pond")
PROFILE = ProfileConfig("pond", "prod", profiles_yml_filepath=PROJECT / "profiles.yml")

watcher = DbtDag(
    dag_id="watcher",
    project_config=ProjectConfig(
        PROJECT,
        manifest_path=PROJECT / "target" / "manifest.json",
        install_dbt_deps=False,
        dbt_vars={"art30_events_table": "audit.watcher"},
    ),
    profile_config=PROFILE,
    execution_config=ExecutionConfig(execution_mode=ExecutionMode.WATCHER),
    operator_args={"deferrable": False},
)
# dag.test() runs one task at a time, so a sensor that came first would wait for ever.
producer = watcher.get_task("dbt_producer_watcher")
for sensor in (task for task in watcher.tasks if task is not producer):
    sensor.trigger_rule = producer.trigger_rule.ALL_SUCCESS  # Cosmos lets the first sensors start at once.
    producer >> sensor


def time_out_in_the_slow_model(context):
    """Brings Airflow's own alarm forward. A fixed time would depend on the speed of the machine."""

    def wait():
        while "pg_sleep(600)" not in "".join(log.read_text() for log in PROJECT.glob("retry-logs/dbt.log")):
            time.sleep(0.2)
        signal.setitimer(signal.ITIMER_REAL, 0.1)

    if context["ti"].try_number == 1:
        Thread(target=wait, daemon=True).start()


with DAG("retry") as retry:
    declare(retry, purpose="warehouse-operations", legal_basis="legitimate-interest")
    DbtBuildLocalOperator(
        task_id="build",
        project_dir=PROJECT,
        profile_config=PROFILE,
        install_deps=False,
        vars={"art30_events_table": "audit.retry"},
        env={"DBT_LOG_PATH": str(PROJECT / "retry-logs")},
        append_env=True,
        invocation_mode=InvocationMode.SUBPROCESS,
        pre_execute=time_out_in_the_slow_model,
        execution_timeout=timedelta(minutes=5),
        retries=1,
        retry_delay=timedelta(0),
    )
