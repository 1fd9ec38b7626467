"""Real PostgreSQL and Spark servers on loopback, for as long as a test needs them."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote, urlencode

import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.browser.driver import free_port

LOOPBACK = "127.0.0.1"
PASSWORD = "s3cret+p@ss/word"


def need(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Install {what} to run this test.")
    return found


def write_parquet(frame, path):
    """NaN is saved as a blank, as pandas does."""
    parquet.write_table(pa.Table.from_pandas(frame, preserve_index=False), path, coerce_timestamps="us")


class Postgres:
    def __init__(self, port):
        self.port = port

    def address(self, password=PASSWORD, port=None):
        return f"postgresql://analyst:{quote(password, safe='')}@{LOOPBACK}:{port or self.port}/postgres"

    def connect(self):
        import psycopg

        return psycopg.connect(self.address(), autocommit=True)

    def store(self, name, frame):
        from psycopg.sql import SQL, Identifier

        kinds = {"i": "bigint", "f": "double precision", "b": "boolean", "M": "timestamp"}
        columns = [
            SQL(
                "{} " + kinds.get(cells.dtype.kind, "text") + "tz" * bool(getattr(cells.dtype, "tz", None))
            ).format(Identifier(column))
            for column, cells in frame.items()
        ]
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(SQL("CREATE TABLE {} ({})").format(Identifier(name), SQL(", ").join(columns)))
            with cursor.copy(SQL("COPY {} FROM STDIN (FORMAT csv)").format(Identifier(name))) as copy:
                copy.write(frame.to_csv(index=False, header=False))
            cursor.execute(SQL("ANALYZE {}").format(Identifier(name)))


@contextmanager
def postgres():
    need(find_spec("psycopg"), "the postgres extra")
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs = Path(need(debian[-1] if debian else shutil.which("initdb"), "PostgreSQL")).parent
    # PostgreSQL refuses to run as root, and pytest's own folders are closed to other users.
    user = {"user": "nobody"} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, **user)

        def run(program, *options):
            command = [programs / program, "-D", Path(folder, "data"), *options]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **user)

        run("initdb", "-N", "-Uanalyst", "-Ascram-sha-256", "--pwfile=password", "-EUTF8", "--locale=C.UTF-8")
        # A zone of its own shows that days do not depend on the server's.
        port, settings = free_port(), "-c fsync=off -c unix_socket_directories='' -c timezone=Asia/Tokyo"
        run("pg_ctl", "-w", "-l", "log", "-o", f"-h {LOOPBACK} -p {port} {settings}", "start")
        try:
            yield Postgres(port)
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


class Spark:
    def __init__(self, session, address, folder):
        self.session, self.address, self.folder = session, address, folder

    def store(self, name, frame):
        write_parquet(frame, path := self.folder / f"{name}.parquet")
        self.session.read.parquet(str(path)).repartition(2).cache().createTempView(name)


@contextmanager
def spark(folder):
    """A master and two workers, each of which runs its tasks in a process of its own."""
    need(find_spec("pyspark"), "the spark extra")
    need(shutil.which("java"), "Java 17")
    import psutil
    import pyspark
    from pyspark.sql import SparkSession

    settings = {
        "spark.master": "local-cluster[2,1,768]",
        "spark.driver.host": LOOPBACK,
        "spark.driver.bindAddress": LOOPBACK,
        "spark.executor.memory": "768m",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.master.rest.enabled": "false",
        "spark.log.level": "OFF",
        "spark.local.dir": str(folder),
        "spark.sql.warehouse.dir": str(folder),
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.execution.arrow.pyspark.enabled": "true",
        # Quick to start, which is all that queries this short can use.
        **{f"spark.{each}.extraJavaOptions": "-XX:TieredStopAtLevel=1" for each in ("driver", "executor")},
    }
    # Workers write under Spark's home, so they get a temporary one.
    (home := folder / "home").mkdir()
    for part in ("bin", "jars", "python"):
        (home / part).symlink_to(Path(pyspark.__file__).parent / part)
    variables = {"SPARK_LOCAL_IP": LOOPBACK, "SPARK_LOCAL_HOSTNAME": LOOPBACK, "SPARK_HOME": str(home)}
    variables |= {"SPARK_SCALA_VERSION": "2.13", "PYSPARK_PYTHON": sys.executable}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        session = SparkSession.builder.config(map=settings).getOrCreate()
    driver = psutil.Process(session.sparkContext._gateway.proc.pid)
    try:
        yield Spark(session, "pyspark://?" + urlencode({"spark.master": settings["spark.master"]}), folder)
    finally:
        processes = [*driver.children(recursive=True), driver]
        session.stop()
        for each in processes:
            with suppress(psutil.NoSuchProcess):
                each.kill()
