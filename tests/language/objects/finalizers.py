import gc
import sys
from _weakref import getweakrefcount, proxy, ref

gc.disable()
saved = []


class Noisy:
    def __init__(self, name, **attributes):
        self.name = name
        for key, value in attributes.items():
            setattr(self, key, value)

    def __del__(self):
        print("  del", self.name)


class Phoenix(Noisy):
    def __del__(self):
        print("  revive", self.name)
        saved.append(self)


print("owner before parts")
Noisy("owner", first=Noisy("first"), second=Noisy("second"))
print("a list goes from its end")
[Noisy(1), Noisy(2)]

print("finalizer, then callbacks from the newest")
item = Noisy("item")
references = [ref(item, lambda _, n=n: print("  callback", n)) for n in range(3)]
print(getweakrefcount(item), ref(item) is ref(item), proxy(item).name)
del item

print("a cycle: callbacks, then finalizers from the oldest")
ring = [Noisy(n) for n in "abc"]
for index, member in enumerate(ring):
    member.next = ring[index - 1]
outside = ref(ring[1], lambda dead: print("  outside", dead()))
ring[0].inside = ref(ring[2], lambda _: print("  never called"))
del ring, member
gc.collect()

print("resurrection keeps the object whole, and happens once")
bird = Phoenix("bird", part=Noisy("part"))
bird.me = bird
del bird
gc.collect()
print(saved[0].part.name, saved[0].me is saved[0], gc.is_finalized(saved[0]))
saved.clear()
gc.collect()


class Collecting:
    def __del__(self):
        gc.collect()
        print("  collected inside")


print("a collection in the middle of freeing")
{"a": [Noisy("kept"), Collecting(), Noisy("gone")]}


class Failing:
    def __del__(self):
        raise ValueError("lost")


print("an error is reported, and leaves the one in flight alone")
sys.unraisablehook = lambda report: print("  unraisable", report.exc_value)
try:
    [Failing(), 1 // 0]
except ZeroDivisionError as error:
    print(" ", error)

print("classes are freed, even with instances of str among their attributes")


class Base(str):
    pass


class Temporary(Base):
    pass


Temporary.member = Temporary("x")
watcher, stale = ref(Temporary), proxy(Temporary.member)
del Temporary
gc.collect()
print(watcher(), Base.__subclasses__())
try:
    len(stale)
except ReferenceError as error:
    print(error)

print("a long chain")
count = 0


class Link:
    def __del__(self):
        global count
        count += 1


head = None
for _ in range(20000):
    link = Link()
    link.next, head = head, link
del link, head
print(count)
