class Record:
    kind = "record"

    def __init__(self, **fields):
        self.first = 0
        self.__dict__.update(fields)


record = Record(b=2, a=1)
record.later = 3
vars(record)["direct"] = 4
del record.first
print(record.__dict__, record.direct, "kind" in vars(Record), Record.__dict__["kind"])


class Shared:
    state = {}

    def __init__(self):
        self.__dict__ = self.state


one, two = Shared(), Shared()
one.value = 7
print(two.value, Shared.state)


class Tagged(list):
    pass


tagged = Tagged([1])
tagged.tag = "t"
print(vars(tagged), tagged)
