import functools
import math


class Overdrawn(ValueError):
    pass


class Node:
    """One link of a chain."""

    def __init__(self, value, next=None):
        self.value = value
        self.next = next

    def length(self):
        return 1 if self.next is None else 1 + self.next.length()


class Vector:
    def __init__(self, x, y):
        self.x = x
        self.y = y

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def __repr__(self):
        return f"Vector({self.x}, {self.y})"


@functools.cache
def fibonacci(n):
    if n == 2:
        print("worked out once")
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def last_even(numbers):
    for n in numbers:
        if n % 2 == 0:
            found = n
    return found


def twice(value):
    return value + value


def depth(n):
    return 0 if n == 0 else depth(n - 1) + 1


def fail(case):
    if case == 0:
        print([1][2] + 1 // 0)
    elif case == 1:
        print(1 // 0 + [1][2])
    elif case == 2:
        print({"a": 1}["b"])
    elif case == 3:
        print(last_even([1]))
    elif case == 4:
        raise Overdrawn("by " + str(case))
    elif case == 5:
        print(Node(1).next.value)
    elif case == 6:
        print(late)
    elif case == 7:
        print(Vector(0, 0).z)
    elif case == 8:
        first, second = [1, 2, 3]
    elif case == 9:
        print(math.sqrt(-1))
    elif case == 10:
        print(math.log(0))
    elif case == 11:
        print(0.0**-1)
    elif case == 12:
        print(10.0**400)
    elif case == 13:
        print([1].index(2))
    elif case == 14:
        Node(1).next.value = 2
    elif case == 15:
        print(1.5 % 0)
    elif case == 16:
        print("abc"[3])
    assert case != 17, "seventeen"


chain = None
for n in range(3):
    chain = Node(n, chain)
print(chain.length(), chain.next.value, fibonacci(80), twice(2), twice("ab"), twice([0.5]), depth(990))
moved = Vector(1, 2) + Vector(0.5, 1)
moved.z = 3
print(moved, str(moved), moved.z, moved == moved, [moved], {"at": (moved, 1)})
for case in range(19):
    try:
        fail(case)
    except (IndexError, KeyError) as error:
        print("lookup:", error)
    except Exception as error:
        print(type(error).__name__, error)
    else:
        print("fine")
    finally:
        print("after", case)
late = 1

# Names that C++ keeps for itself, and a name that is used again for another type. \
for int_, double in [(1, 2.0)]:
    new = EOF = errno = int_
    print(new, EOF, errno, double)
new = "text"
while len(new) < 6:
    new += "!"
    if new == "none":
        break
else:
    print(new)
for n in range(300000):
    chain = Node(n, chain)
chain = None
