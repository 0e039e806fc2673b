"""Mistakes that show only at run time, or that are sent as given. No task may fail for them."""

from airflow.providers.common.compat.sdk import DAG, BaseOperator, TaskGroup, task
from airflow.providers.standard.operators.bash import BashOperator

from qedro_airflow import Art30Mixin, Art30Operator, declare


class BrokenLineage(Art30Mixin, BaseOperator):
    def execute(self, context):
        pass

    def get_openlineage_facets_on_start(self):
        raise RuntimeError("no lineage today")


def nothing():
    pass


with DAG("flawed", schedule=None) as dag:
    declare(dag, purpose="whole-dag", legal_basis="contract")

    @task
    def rows():
        return [{"purpose": 42, "reads": [7]}]

    Art30Operator.partial(task_id="not_text", python_callable=nothing).expand_kwargs(rows())
    Art30Operator(task_id="half_operator", python_callable=nothing, purpose="half")
    declare(BashOperator(task_id="half_task", bash_command="true"), purpose="half")
    BrokenLineage(task_id="broken_lineage", purpose="billing", legal_basis="goodwill")

    with TaskGroup("group", default_args={"purpose": "invoicing", "legal_basis": "contract"}):
        call = {"python_callable": nothing}
        Art30Operator(task_id="inherits", **call)
        Art30Operator(task_id="whole", purpose="support", legal_basis="contract", **call)
        Art30Operator(task_id="purpose", purpose="newsletter", **call)
        Art30Operator(task_id="basis", legal_basis="consent", **call)
        Art30Operator(task_id="own_defaults", default_args={"purpose": "newsletter"}, **call)
        Art30Operator.partial(task_id="mapped", **call).expand(purpose=["newsletter"])
        task.art30(task_id="decorated", purpose="newsletter")(nothing)()
        task.art30(task_id="decorated_whole", purpose="support", legal_basis="contract")(nothing)()
