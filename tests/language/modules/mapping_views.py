from collections import ChainMap, UserDict

lists = UserDict({1: [], 2: [0]})
for other in (lists.items(), {1: []}.items(), {1: [], 2: [0], 3: 0}.items(), [(1, [])]):
    print(lists.items() == other, lists.items() != other, (2, [0]) in lists.items(), (3, 0) in lists.items())

keys = ChainMap({9: 0, 1: 0}, {17: 0, 2: 0}).keys()
for other in ({1, 9}, {1, 2, 9, 17}, {33, 1, 2, 9, 17}, {1: 0, 25: 0}.keys()):
    print(keys < other, keys <= other, keys > other, keys >= other, other < keys, keys.isdisjoint(other))
for other in ([25, 9, 1], {25, 9}, UserDict({33: 0, 1: 0}).keys()):
    print(keys & other, keys | other, keys - other, keys ^ other, other & keys, other | keys, other - keys, other ^ keys)
try:
    keys & 1
except TypeError as error:
    print(error)


class Scopes(ChainMap):
    def __init__(self):
        self.maps = [{}]


scopes = Scopes()
scopes["self"] = scopes
print(scopes, vars(ChainMap()))
