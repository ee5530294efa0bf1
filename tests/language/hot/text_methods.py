# Machine code calls the methods of str with no frame while their arguments are plain. Errors must still show properly.
import sys


class Text(str):
    pass


class Count:
    def __index__(self):
        print("asked in", sys._getframe(1).f_code.co_name)
        return 1


def rework(text, mark, limit, parts):
    head, _, tail = text.strip().partition(mark)
    words = tail.split(mark, limit)
    joined = mark.join(parts)
    return head.upper(), words, text.index("b"), text.startswith((mark, "a")), joined, type(joined).__name__


def show(*arguments):
    for _ in range(6):
        rework(" a,b,c,d ", ",", 1, ["x", "y"])
    try:
        print(rework(*arguments))
    except (TypeError, ValueError) as error:
        print(repr(error), error.__traceback__.tb_next.tb_lineno)


show("a,b,c,d", ",", 2, ["x"])
show("a,b,c,d", ",", 2, [Text("x")])
show("á→b→c", "→", -1, [])
show("a,b", "", 1, [])
show("a,c", ",", 1, [])
show("a,b", ",", 1, ["x", 1])
show("a,b,c,d", ",", Count(), ["x"])
show(Text("a,b"), Text(","), True, ("x", "y"))
show("a,b", ",", None, [])
