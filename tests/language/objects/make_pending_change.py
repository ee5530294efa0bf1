# Imported by changing_classes.py, in the middle of a loop.
import __main__

__main__.pending.pop()()
