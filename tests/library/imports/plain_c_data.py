# The part of ctypes that packages and multiprocessing use without calling C.
import ctypes, multiprocessing

print(ctypes.sizeof(ctypes.c_long), ctypes.c_int32(2**31 + 5), ctypes.c_uint8(-1).value, ctypes.c_float(0.1).value)
row = (ctypes.c_short * 4)(1, 2)
row[2:] = [70000, -3]
print(row[:], len(row), ctypes.sizeof(row), bytes(row).hex(), list(row))

counter = multiprocessing.Value("i", 1)
numbers = multiprocessing.Array("d", [0.5, 1.5])
text = multiprocessing.Array("c", 8)


def work():
    with counter.get_lock():
        counter.value += 41
    numbers[1] *= 2
    text.value = b"done"


process = multiprocessing.get_context("fork").Process(target=work)
process.start()
process.join()
print(counter.value, numbers[:], text.value, text.raw)
