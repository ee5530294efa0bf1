# An iterator need not have `__iter__`, and one that has is asked only once.
class Cursor:
    def __init__(self, items):
        self.items = list(items)

    def __next__(self):
        if not self.items:
            raise StopIteration
        return self.items.pop(0)


class View:
    def __init__(self, items):
        self.items = items

    def __iter__(self):
        return Cursor(self.items)


class Counted(Cursor):
    asked = 0

    def __iter__(self):
        Counted.asked += 1
        return self


class Table:
    def __init__(self, kind):
        self.kind = kind

    def values(self):
        return self.kind([1, 2])

    def items(self):
        return self.kind([(1, 2), (3, 4)])


def walk(table):
    return [value for value in table.values()], [key + value for key, value in table.items()]


for table in (Table(View), Table(Counted), Table(list), Table(dict.fromkeys), {5: 6}):
    print({repr(walk(table)) for _ in range(3000)}, Counted.asked)
