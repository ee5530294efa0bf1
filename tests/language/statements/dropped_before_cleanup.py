# An exception that a jump abandons is gone before any outer `with` or `finally` runs.
events = []


class Noisy(Exception):
    def __del__(self):
        events.append("dropped")


class Manager:
    def __enter__(self):
        return self

    def __exit__(self, *details):
        events.append("exit")


SHAPE = """
def shape():
    for _ in range(2):
        {outer}
            try:
                raise Noisy
            {clause}:
                {jump}
        {after}
    events.append("end")
"""

for outer, after in (("with Manager():", "pass"), ("try:", "finally: events.append('finally')")):
    for clause in ("finally", "except Noisy", "except Noisy as error"):
        for jump in ("continue", "break", "return", "return len(events)"):
            exec(SHAPE.format(outer=outer, clause=clause, jump=jump, after=after))
            for _ in range(3):
                events.clear()
                answer = shape()
            print(outer, clause, jump, answer, events)
