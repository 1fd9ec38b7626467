"""One simulated experiment, in the shapes that people export it in."""

import io
import zipfile

import numpy as np
import pandas as pd

START = pd.Timestamp("2026-03-02")


def simulate(seed, users=1200, lift=0.06):
    """Assignments and orders, some from before assignment and some from strangers."""
    random = np.random.default_rng(seed)
    treated = random.random(users) < 0.5
    assigned = START + pd.to_timedelta(random.integers(1, 14 * 86_400, users), "s")
    people = pd.DataFrame(
        {
            "user_id": [f"u{at}" for at in random.permutation(users)],
            "variant": np.where(treated, "treatment", "control"),
            "assigned_at": assigned,
        }
    )
    bought = (random.random(users) < 0.15 + lift * treated) * random.integers(1, 4, users)
    buyers = np.concatenate([np.repeat(np.arange(users), bought), random.integers(0, users, 100)])
    delay = random.integers(1, 10 * 86_400, len(buyers)) * np.where(
        np.arange(len(buyers)) < bought.sum(), 1, -1
    )
    orders = pd.DataFrame(
        {
            "user_id": [*people["user_id"].take(buyers), "stranger", "stranger"],
            "ordered_at": [*(assigned[buyers] + pd.to_timedelta(delay, "s")), START, START],
        }
    )
    orders["amount"] = random.lognormal(3, 1, len(orders)).round(2)
    orders = orders.sort_values("ordered_at", ignore_index=True)
    orders.insert(0, "order_id", 70_000 + orders.index)
    return people, orders, people.assign(converted=bought > 0)


def csv(frame):
    return frame.to_csv(index=False).encode()


def workbook(**sheets):
    """The least that a spreadsheet reader takes for an OpenDocument file."""

    def row(cells):
        written = (
            f'<table:table-cell office:value-type="string"><text:p>{each}</text:p></table:table-cell>'
            for each in cells
        )
        return f"<table:table-row>{''.join(written)}</table:table-row>"

    def sheet(name, frame):
        rows = "".join(map(row, [frame.columns, *frame.to_numpy()]))
        return f'<table:table table:name="{name}">{rows}</table:table>'

    tables = "".join(sheet(name, frame) for name, frame in sheets.items())
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest></manifest:manifest>")
        body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
        archive.writestr("content.xml", f"<office:document-content>{body}</office:document-content>")
    return content.getvalue()


def event_log(people, orders):
    entered = people.rename(columns={"assigned_at": "timestamp"}).assign(event="experiment_viewed")
    bought = (
        orders.drop(columns="order_id").rename(columns={"ordered_at": "timestamp"}).assign(event="purchase")
    )
    return pd.concat([entered, bought]).sort_values("timestamp", ignore_index=True)


def six_ways(seed):
    """Each way's files, by name."""
    people, orders, users = simulate(seed)
    groups = {name.title(): rows[["user_id", "converted"]] for name, rows in users.groupby("variant")}
    days = users.groupby([users["assigned_at"].dt.date.rename("date"), "variant"])["converted"]
    return {
        "rows": {"users.csv": csv(users)},
        "two files": {"orders.csv": csv(orders), "assignments.csv": csv(people)},
        "event log": {"log.csv": csv(event_log(people, orders))},
        "sheets": {"test.ods": workbook(**groups)},
        "cross table": {"table.csv": csv(pd.crosstab(users["converted"], users["variant"]).reset_index())},
        "daily rows": {"days.csv": csv(days.agg(users="size", conversions="sum").reset_index())},
    }
