"""memoryview, and what an object may not do while it lends its memory."""

import gc
from array import array


def show(*actions):
    for action in actions:
        try:
            print(repr(action()))
        except Exception as error:
            print(type(error).__name__, error)


data = bytearray(range(24))
view = memoryview(data)
grid = view.cast("H", (3, 4))
show(
    lambda: (view[-1], view[3:20:5].tolist(), view[::-7].tobytes(), view[2:5].hex(":"), view.index(7), view.count(3)),
    lambda: (grid.tolist(), grid[1, 2], grid.strides, grid.f_contiguous, grid.tobytes("F"), grid[::2].tolist()),
    lambda: (view == bytes(data), view[:2] == array("d", [0, 1]), view[::2] != view[:12], bytes(view[::-1])),
    lambda: (b"" + view[:2], data[:2] == view[:2], view[1:3] in data, hash(memoryview(b"ab")) == hash(b"ab")),
    lambda: view[24], lambda: view["a"], lambda: grid[0], lambda: grid[0, 0, 0], lambda: view[::2].cast("B"),
    lambda: view.cast("xx"), lambda: view[:5].cast("i"), lambda: grid.cast("i"), lambda: hash(view),
    lambda: view.__setitem__(0, 256), lambda: view.__setitem__(0, "a"), lambda: view.__setitem__(slice(2), b"abc"),
    lambda: view.toreadonly().__setitem__(0, 1), lambda: b"".join([view[::2]]), lambda: memoryview("text"),
    lambda: data.append(1), lambda: data.clear(), lambda: data.__delitem__(slice(3)),
)
view[1:9] = view[:8]
view[10:20:3] = view[13:9:-1]
print(data.hex())
view.release()
show(lambda: view[0], lambda: len(view), lambda: view == view, lambda: data.pop())
del grid
show(data.pop)

cycle = [memoryview(data)]
cycle.append(cycle)
del cycle
gc.collect()
show(data.pop)


class Releasing:
    def __index__(self):
        view.release()
        data.clear()
        return 1


view = memoryview(data)
show(lambda: view[Releasing()])


class Lender:
    def __buffer__(self, flags):
        print("lend", flags)
        return memoryview(b"lent")

    def __release_buffer__(self, view):
        print("back", view.tobytes())


with memoryview(Lender()) as view:
    print(view.tolist())
print(bytes(Lender()), b"a" + Lender())
