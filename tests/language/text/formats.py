print(f"{1234567.891:,.2f}|{-42:+08,d}|{255:#06x}|{0.256:.1%}|{'ab':*^7}|{1e-7:g}|{2.5:.0f}|{-0.001:z.1f}|{True:>5}")
print("%07d|%-6s|%6.2f|%+.3e|%#o|%c|%r|%%" % (42, "ab", 2.675, 12345.678, 8, 0x1F600, "q"))
print("{1[0]} {name!r:>8} {0.imag} {0:{width}}".format(7, ["x"], name="é", width=4), b"%b=%03d" % (b"k", 5))
for attempt in (lambda: format("a", "d"), lambda: "%d" % "a", lambda: "{} {0}".format(1), lambda: "%s" % (1, 2)):
    try:
        attempt()
    except (TypeError, ValueError) as error:
        print(type(error).__name__, error)
