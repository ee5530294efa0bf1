# CPython has loaded `os` before a program starts, and we have not.
import genericpath

print(genericpath.commonprefix(["interval", "internal"]))
