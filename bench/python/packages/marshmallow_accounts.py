"""Validates, loads and dumps nested records with marshmallow."""
import json
import random
import zlib

from marshmallow import Schema, ValidationError, fields, validate

rng = random.Random(8)


class Payment(Schema):
    cents = fields.Integer(required=True, validate=validate.Range(min=1))
    day = fields.Date(required=True)
    method = fields.String(validate=validate.OneOf(["card", "cash"]), load_default="card")


class Account(Schema):
    name = fields.String(required=True, validate=validate.Length(max=20))
    email = fields.Email(required=True)
    tags = fields.List(fields.String())
    payments = fields.Nested(Payment, many=True)


schema = Account()
results = []
for i in range(6000):
    payments = [{"cents": rng.randrange(40), "day": f"2024-03-{rng.randint(1, 28):02}"} for _ in range(rng.randrange(5))]
    record = {"name": f"account {i}", "email": f"a{i}@example.org", "tags": rng.sample("abcde", 2), "payments": payments}
    try:
        results.append(schema.dump(schema.load(record)))
    except ValidationError as error:
        results.append(error.messages)
print(zlib.crc32(json.dumps(results, sort_keys=True).encode()))
