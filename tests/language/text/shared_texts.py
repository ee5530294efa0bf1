# Interned texts and constants stay one object while they are in use, however many others come and go.
import sys

kept = [sys.intern(f"kept {number}") for number in range(100)]
namespace = {}
exec("def greet(): return 'good morning'", namespace)
for number in range(20_000):
    sys.intern(f"passing {number}")
for number in range(300):
    assert eval(f"'constant {number}'") == f"constant {number}"
print(all(sys.intern(f"kept {number}") is text for number, text in enumerate(kept)), namespace["greet"]())

grown = sys.intern("".join(["gro", "wing"]))
grown += "!"
print(grown, sys.intern("".join(["grow", "ing"])))
