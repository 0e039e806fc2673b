"""A newsletter, as it was approved and as it is later."""

from airflow.providers.common.compat.sdk import DAG

from qedro_airflow import Art30Operator

MEMBERS = {"wh/club.members": {"data_category": "contact"}}
INJURIES = {"wh/club.injuries": {"special_category": "health"}}

for dag_id, holds in (("club", MEMBERS), ("club_later", MEMBERS | INJURIES)):
    with DAG(dag_id, schedule=None):
        Art30Operator(
            task_id="mail",
            python_callable=lambda: None,
            purpose="newsletter",
            legal_basis="consent",
            reads=list(holds),
            classify=holds,
        )
