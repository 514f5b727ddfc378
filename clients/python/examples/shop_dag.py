"""Two DAGs for the demo shop, after `tidemark apply -f shop.yaml`. They need the connection `tidemark_default`."""

import os
from datetime import timedelta

from airflow.sdk import DAG, task

from tidemark.airflow.assets import tidemark_asset
from tidemark.airflow.operators import TidemarkRunOperator
from tidemark.airflow.sensors import TidemarkChangeSensor

LANDING = os.environ.get("TIDEMARK_LANDING", "/data/landing")
RETRIES = {"retries": 5, "retry_delay": timedelta(seconds=5), "retry_exponential_backoff": True}

# A delta is what changed since the last one and not a range of dates, so there is nothing to catch up.
with DAG("shop", schedule="@daily", catchup=False, max_active_runs=1, default_args=RETRIES):
    changed = TidemarkChangeSensor(task_id="orders_changed", subscription="orders/lake", poke_interval=5, timeout=3600)
    changed >> TidemarkRunOperator(task_id="land_orders", subscription="orders/lake", folder=f"{LANDING}/orders")

    TidemarkRunOperator(task_id="mirror_customers", subscription="customers/dwh")

with DAG("shop_report", schedule=[tidemark_asset("orders/lake"), tidemark_asset("customers/dwh")]):

    @task
    def report():
        print("The orders are in the lake, and the customers in the warehouse.")

    report()
