# Values that compiled code meets only after it has been specialised for others.


class Never:
    def __eq__(self, other):
        return False


def same(left, right):
    return left == right


for i in range(4000):
    same([None, 1, "a"][i % 3], [1, None, "b", (1,)][i % 4])
nan, never = float("nan"), Never()
print(same(nan, nan), same(never, never), same((nan,), (nan,)), same(None, None))


def counted_flags(limit):
    total = 0
    for i in range(limit):
        flag = int(i % 3 == 0)
        other = int(i % 5 == 0)
        total += 2 * flag + other
    return total


print(counted_flags(4000))


def shift_unused(number, count):
    unused = number >> count


def shift_by_constant(number, count):
    unused = number << -1


for shift in shift_unused, shift_by_constant:
    refusals = 0
    for i in range(4000):
        try:
            shift(2**70, 3 if i < 3990 else -1)
        except ValueError:
            refusals += 1
    print(refusals)
