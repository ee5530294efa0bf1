# A long list that is searched for strings again and again, while it changes in every way.
class Anything:
    def __eq__(self, other):
        return other == "wild"


def hits(items):
    return [sum(word in items for _ in range(15)) for word in ("w0", "w59", "w70", "w3x", "new", "wild", "é" * 200)]


words = ["w" + str(n) for n in range(60)]
print(hits(words))
words[3] += "x"
print(hits(words))
words += ["w70", "é" * 200, "new"]
print(hits(words), hits(tuple(words)))
words.pop()
words.pop(0)
print(hits(words))
words.reverse()
print(hits(words))
words[30] = Anything()
print(hits(words))
words[:] = ["n" + "ew"] * 50
print(hits(words))
print([hits([prefix + str(n) for n in range(80)]) for prefix in "wvwvww"])
