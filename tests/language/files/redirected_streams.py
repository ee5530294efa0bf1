import io
import sys


class Loud:
    def __str__(self):
        print("[converting]", end="")
        return "loud"


print("before", Loud(), "after", sep="-")

sys.stdin = io.StringIO("Ada\n")
sys.stdout = captured = io.StringIO()
print("hello", input("name? "))
sys.stdout = sys.__stdout__
print(repr(captured.getvalue()))
try:
    input()
except EOFError as error:
    print(error)
