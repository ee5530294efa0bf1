"""One pipeline must give `seams` the same findings on lists, pandas, Polars and a Dask cluster on loopback."""

import json
import logging
import os
import subprocess
import sys
import types
import unittest
from decimal import Decimal
from pathlib import Path

import dask.dataframe
import distributed
import pandas
import polars

EML = os.environ.get("EML", Path(__file__).resolve().parents[2] / "build/eml")

# It is in no file, so the workers cannot import it.
seams = sys.modules["seams"] = types.ModuleType("seams")
exec(subprocess.check_output([EML, "transpile", "--module", "seams"]), vars(seams))

ORDERS = [
    {"order": order, "customer": customer, "cents": cents}
    for order, customer, cents in [
        (1, "Mill", 120),
        (2, "mill ", 30),
        (3, "Dock", -25),
        (4, "Cafe", 45),
        (4, "Kiosk", 5),
        (6, "CAFE", 15),
    ]
]


def tidy_in_place(frame):
    frame["customer"] = frame["customer"].str.strip().str.title()
    return frame


STAGES = {
    "list": {
        "refunds": lambda rows: [row for row in rows if row["cents"] >= 0],
        "tidy": lambda rows: [{**row, "customer": row["customer"].strip().title()} for row in rows],
        "dedup": lambda rows: [
            row for at, row in enumerate(rows) if all(row["customer"] != other["customer"] for other in rows[:at])
        ],
    },
    "pandas": {
        "refunds": lambda frame: frame[frame["cents"] >= 0],
        "tidy": tidy_in_place,
        "dedup": lambda frame: frame.drop_duplicates("customer"),
    },
    "polars": {
        "refunds": lambda frame: frame.filter(polars.col("cents") >= 0),
        "tidy": lambda frame: frame.with_columns(polars.col("customer").str.strip_chars().str.to_titlecase()),
        "dedup": lambda frame: frame.unique("customer", keep="first", maintain_order=True),
    },
    "dask": {
        "refunds": lambda frame: frame[frame["cents"] >= 0],
        "tidy": lambda frame: frame.assign(customer=frame["customer"].str.strip().str.title()),
        "dedup": lambda frame: frame.map_partitions(lambda part: part.drop_duplicates("customer")),
    },
}


def spread(rows, partitions):
    return dask.dataframe.from_pandas(pandas.DataFrame(rows), npartitions=partitions)


def findings(kind, rows):
    invariants = {"cents": seams.total("cents"), "order": seams.relative_order("order")}
    expected = {"refunds": lambda row: row["cents"] < 0}
    report = seams.audit(STAGES[kind], rows, "cents", invariants, "order", expected, sizes=[2, 3, 6])
    return json.loads(report.to_json())


class LocalFramesTest(unittest.TestCase):
    def test_lists_give_the_right_findings(self):
        found = findings("list", ORDERS)
        dedup = found["ledger"]["entries"]["dedup"]
        self.assertEqual(([row["order"] for row in dedup["dropped"]], dedup["cause"]), ([2, 6], ["tidy"]))
        self.assertEqual((found["ledger"]["lost"], found["grid"]["survivors"]), (45, ["order"]))
        self.assertEqual((found["sweep"]["disagreeing"], found["sweep"]["cause"]), ([2], ["dedup"]))

    def test_pandas(self):
        frame = pandas.DataFrame(ORDERS)
        self.assertEqual(findings("pandas", frame), findings("list", ORDERS))
        self.assertEqual(frame.to_dict("records"), ORDERS)

    def test_polars(self):
        for frame in (polars.DataFrame(ORDERS), polars.LazyFrame(ORDERS)):
            self.assertEqual(findings("polars", frame), findings("list", ORDERS))

    def test_a_program_that_eml_hands_to_python(self):
        program = """
import dask.dataframe, pandas, seams
frame = dask.dataframe.from_pandas(pandas.DataFrame({"n": [1, 2, 3]}), npartitions=2)
print(seams.ledger({"big": lambda frame: frame[frame.n > 1]}, "n", frame, key="n").entries["big"].dropped)
"""
        output = subprocess.check_output([EML, "run", "-c", program], env=os.environ | {"EML_PYTHON": sys.executable})
        self.assertEqual(output, b"[{'n': 1}]\n")

    def test_a_stage_may_change_the_kind(self):
        stages = {"pandas": pandas.DataFrame, "polars": lambda frame: polars.DataFrame(frame.to_dict("records"))}
        seams.audit({**stages, "list": polars.DataFrame.to_dicts}, ORDERS, "cents", key="order").check()

    def test_objects_in_cells_are_copied(self):
        def spoil(frame):
            for tags in frame["tags"]:
                tags.append("spoilt")
            return frame

        frame = pandas.DataFrame({"id": [1], "tags": [[]]})
        entry = seams.ledger({"spoil": spoil}, len, frame, key="id").entries["spoil"]
        self.assertEqual((entry.changed, frame["tags"][0]), ([{"id": 1, "tags": ["spoilt"]}], []))

    def test_a_missing_value_is_never_skipped_unasked(self):
        rows = [{"n": 1.0}, {"n": None}]
        for frame in (pandas.DataFrame(rows), pandas.DataFrame(rows, dtype="Float64"), polars.DataFrame(rows)):
            self.assertIn("skip_missing=True", str(seams.ledger({}, "n", frame)))
            seams.audit({"same": lambda frame: frame}, frame, "n", key="n", skip_missing=True).check()


class ClusterTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cluster = cls.enterClassContext(
            distributed.LocalCluster(
                n_workers=2,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                memory_limit=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.CRITICAL,
            )
        )
        cls.enterClassContext(distributed.Client(cluster))

    def test_the_findings_are_those_of_lists(self):
        self.assertEqual(findings("dask", spread(ORDERS, 2)), findings("list", ORDERS))

    def test_only_the_first_guilty_rows_are_collected(self):
        frame = spread([{"id": n, "cents": 1} for n in range(3000)], 3)
        report = seams.ledger(
            {"thin": lambda frame: frame[frame["id"] % 3 > 0]}, lambda frame: frame["cents"].sum(), frame, key="id"
        )
        entry = report.entries["thin"]
        self.assertEqual((entry.lost, entry.counts["dropped"]), (1000, 1000))
        self.assertEqual([row["id"] for row in entry.dropped], list(range(0, 300, 3)))

    def test_ready_made_invariants(self):
        invariants = {
            "rows": seams.row_count,
            "unique": seams.unique_keys("order"),
            "names": seams.unique_keys("customer"),
            "sequence": seams.key_sequence("order"),
            "order": seams.relative_order("order"),
        }
        stages = {
            "spread": lambda frame: frame.repartition(npartitions=3),
            "sort": lambda frame: frame.sort_values("cents"),
        }
        on_lists = {"spread": list, "sort": lambda rows: sorted(rows, key=lambda row: row["cents"])}
        self.assertEqual(
            seams.invariant_grid(stages, invariants, spread(ORDERS, 2)).against_input,
            seams.invariant_grid(on_lists, invariants, ORDERS).against_input,
        )

    def test_expected_rows_need_no_key(self):
        stages = {"refunds": STAGES["dask"]["refunds"]}
        report = seams.ledger(stages, "cents", spread(ORDERS, 2), expected={"refunds": lambda row: row["cents"] < 0})
        self.assertEqual((report.ok, report.entries["refunds"].expected), (True, [ORDERS[2]]))

    def test_work_across_partitions_passes_the_sweep(self):
        def add_up(frame):
            return frame.groupby("order")["cents"].sum().reset_index()

        seams.batch_sweep(add_up, spread(ORDERS, 2), [2], ordered=False).check()

    def test_decimals_are_exact(self):
        with dask.config.set({"dataframe.convert-string": False}):
            frame = spread([{"n": Decimal("1e40")}, {"n": Decimal("0.01")}], 2)
            report = seams.ledger({"big": lambda frame: frame.partitions[0]}, "n", frame)
        self.assertEqual(report.lost, Decimal("0.01"))

    def test_an_error_on_a_worker_names_the_stage(self):
        stages = {"fails": lambda frame: frame.map_partitions(lambda part: 1 // 0, meta=frame)}
        self.assertIn("ZeroDivisionError", seams.ledger(stages, len, spread(ORDERS, 2)).errors["fails"])
