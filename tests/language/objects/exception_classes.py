def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


error = SyntaxError("bad", ("dir/file.py", 3, 5, "text", 3, 9))
print(error, error.end_offset, error.print_file_and_line, SyntaxError("bare"))
attempt(lambda: SyntaxError("short", (1, 2)))
attempt(lambda: OSError(2, "gone", "a", None, "b").__reduce__())
attempt(lambda: BlockingIOError(11, "later", 5).characters_written)
attempt(lambda: OSError(11, "later").characters_written)
attempt(lambda: ImportError("no", name="m", path="p").__reduce__())
attempt(lambda: AttributeError("no", name="n", obj=[]).__reduce__())
attempt(lambda: str(UnicodeDecodeError("utf-8", b"a\xff", 1, 2, "invalid")))


class Tagged(OSError):
    def __init__(self, tag):
        super().__init__(13, tag)
        self.tag = tag


attempt(lambda: (Tagged("t").errno, Tagged("t").__reduce__()[1:]))

group = BaseExceptionGroup("outer", [ValueError(1), ExceptionGroup("inner", (TypeError(2), ValueError(3)))])
group.add_note("noted")
print(type(group).__name__, group)
match, rest = group.split(ValueError)
print(repr(match), repr(rest), rest.__notes__, group.subgroup(KeyError))
attempt(lambda: group.subgroup(lambda leaf: leaf.args == (2,)))
attempt(lambda: ExceptionGroup("wrong", [KeyboardInterrupt()]))
attempt(lambda: ExceptionGroup("empty", []))
attempt(lambda: group.split(int))

try:
    try:
        raise group
    except* TypeError:
        raise KeyError("new") from None
    except* OSError:
        print("never")
except ExceptionGroup as merged:
    print(repr(merged))
