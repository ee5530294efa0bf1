"""A loop over a memory map reads each byte when it gets there."""

import mmap

memory = mmap.mmap(-1, 3)
items = iter(memory)
memory[1] = ord("A")
print(list(items), list(items), b"A" in memory, ord("A") in memory)

items = iter(memory)
print(next(items))
memory.close()
try:
    next(items)
except ValueError as error:
    print(error)

with mmap.mmap(-1, 1 << 31, flags=mmap.MAP_PRIVATE, prot=mmap.PROT_READ) as large:
    print(b"\0" in large)
