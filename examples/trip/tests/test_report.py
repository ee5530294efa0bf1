import unittest

from ledger.expenses import read_expenses
from trip.report import describe

HEADER = "payer,amount,for"


class ReportTest(unittest.TestCase):
    def test_report(self) -> None:
        expenses = read_expenses([HEADER, "Ana,10,Ana Bo"])
        self.assertEqual(describe(expenses), "Spent        10.00\nBo pays Ana   5.00\n")

    def test_bad_rows_are_named(self) -> None:
        for row, problem in [("Ana,ten,Bo", "line 2: 'ten' is not"), ("Ana,10", "line 2: it is for nobody")]:
            with self.subTest(row), self.assertRaisesRegex(ValueError, problem):
                read_expenses([HEADER, row])
