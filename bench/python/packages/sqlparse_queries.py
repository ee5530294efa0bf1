"""Splits, inspects and lays out SQL statements with sqlparse."""
import random
import zlib

import sqlparse

rng = random.Random(5)
COLUMNS = ["id", "name", "city", "total", "placed_at", "status"]


def statement(i):
    columns = ", ".join(f"o.{column}" for column in rng.sample(COLUMNS, 3))
    inner = f"select customer_id from refunds where cents > {rng.randrange(9000)} and reason like 'late%'"
    return (
        f"select {columns}, case when o.total > {i} then 'big' else 'small' end as size from orders o "
        f"join customers c on c.id = o.customer_id where c.id not in ({inner}) order by 1 limit {i + 1}; -- q{i}\n"
    )


texts = []
for text in sqlparse.split("".join(map(statement, range(120)))):
    texts.append(sqlparse.parse(text)[0].get_type())
    texts.append(sqlparse.format(text, reindent=True, keyword_case="upper", strip_comments=True))
print(zlib.crc32("".join(texts).encode()))
