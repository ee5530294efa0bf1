# What sys.getrefcount() says does not change when its caller becomes hot.
import sys
from sys import getrefcount


class Holder:
    def __init__(self, item):
        self.item = item


def by_attribute(source):
    item = source.item
    before = sys.getrefcount(item)
    holder = Holder(item)
    held = sys.getrefcount(item) - before
    del holder
    return held, sys.getrefcount(item) - before


def by_name(source):
    item = source.item
    before = getrefcount(item)
    pair = (item, item)
    held = getrefcount(item) - before
    del pair
    return held, getrefcount(item) - before


source = Holder([])
print({by_attribute(source) for _ in range(3000)})
print({by_name(source) for _ in range(3000)})
