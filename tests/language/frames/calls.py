# The order and the errors of unpacking in calls and class statements.
def show(*arguments, **keywords):
    return arguments, keywords


class Repeats:
    def keys(self):
        return ["a", "a"]

    def __getitem__(self, key):
        return key


for attempt in (lambda: show(**Repeats()), lambda: show(a=1, **{"a": 2}), lambda: show(**{1: 2}), lambda: show(**3),
                lambda: show(*"ab", 1, *[2], x=1, **{"y": 2}), lambda: (lambda a, /, *, b: 0)(a=1, b=2)):
    try:
        print(attempt())
    except TypeError as error:
        print(error)


class Meta(type):
    def __new__(cls, name, bases, body, **keywords):
        print(name, [base.__name__ for base in bases], keywords, sorted(body))
        return super().__new__(cls, name, bases, body)


class Spread(*[dict], **{"metaclass": Meta}, flag=1):
    def set(self):
        self.b = self.a = __class__


print(Spread.__static_attributes__)
