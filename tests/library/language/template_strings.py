import pickle
from string.templatelib import Interpolation, Template

name, width = "world", 7
for template in (t"", t"a{name}b", t"{name!r:>{width}}{ width + 1 }", t"{name = }", t"{name=:x}" t"{{}}", rt"\d{(1, 2)}"):
    print(template, list(template), template.values)

print(t"a{name}" + t"b{width}c", Template("a", "b", Interpolation(1), Interpolation(2, "x", "r", "d")))
print(pickle.loads(pickle.dumps(t"a{width!s}")), Template[int], t"a" == t"a")
match t"{name!a:3}".interpolations:
    case [Interpolation(value, expression, conversion, format_spec)]:
        print(value, expression, conversion, format_spec)

for source in ("Template(1)", "Template(a=1)", "Interpolation(1, 2)", "Interpolation(1, '', 'x')", "t'' + ''", "'' + t''",
               "Interpolation(1, '', None, 2)", "setattr(t'', 'strings', ())", "t'' ''", "t'{name!x}'", "ft''"):
    try:
        eval(source)
    except Exception as error:
        print(type(error).__name__, error.args[0])
