import sys
import warnings


def inner(level):
    warnings.warn("deep", FutureWarning, level)


for action in ("default", "always", "once", "module", "ignore", "error"):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter(action)
        try:
            for level in (1, 1, 2, 50):
                inner(level)
        except FutureWarning as error:
            print("raised", error)
    print(action, [(each.filename == __file__, each.lineno) for each in caught])

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    warnings.filterwarnings("ignore", "qui", module="__main__")
    warnings.warn("quiet")
    warnings.warn(BytesWarning("made"), UserWarning, source=1)
    warnings.warn_explicit("placed", UserWarning, "other.py", 3)
    for source in (r"'\d\e', b'\777'", "1if a else 0x1or b", "a is 1; 'a' is not b; a is None", "assert (a, b)", "(1, 2)(3)",
                   "[1][2, 3]; 1[0]", "def f():\n try: pass\n finally: return", "while a:\n try: pass\n finally:\n  for b in c: break"):
        compile(source, "<text>", "exec")
for each in caught:
    print(each.category.__name__, each.lineno, each.message, each.source)

with warnings.catch_warnings():
    warnings.simplefilter("error")
    for source in (r"a = '\d'", "a is 1"):
        try:
            compile(source, "<text>", "exec")
        except SyntaxError as error:
            print(error.msg, error.offset, error.end_offset)

sys.stderr = sys.stdout
warnings.warn_explicit("shown", UserWarning, "<nowhere>", 1)
