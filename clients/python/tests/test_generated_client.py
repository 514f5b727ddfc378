"""A Java client that OpenAPI Generator writes from the service's own document."""

import json
import os
import subprocess
from pathlib import Path

from support import PATIENCE, READER_KEY

REPOSITORY = Path(__file__).parents[3]


def test_a_generated_client_compiles_and_reads_a_delta(service, table, tmp_path):
    build = ["./mvnw", "-B", "-q", "-f", "src/generated-client/pom.xml", "compile"]
    subprocess.run([*build, f"-Dservice={service.url}", f"-Dfolder={tmp_path}"], cwd=REPOSITORY, check=True)

    def delta():
        class_path = os.pathsep.join([str(tmp_path / "classes"), str(tmp_path / "dependency/*")])
        rows = subprocess.check_output(
            ["java", "-cp", class_path, "dev.tidemark.generated.ReadDelta", table.name],
            env=os.environ | {"TIDEMARK_KEY": READER_KEY},
            timeout=PATIENCE,
        )
        return [json.loads(row) for row in rows.splitlines()]

    assert [row["id"] for row in delta()] == [1, 2, 3, 4, 5]
    table.sql("DELETE FROM {t} WHERE id = 2")
    assert delta() == [{"_op": "D", "id": 2}]
