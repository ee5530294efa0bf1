"""An argument that detaches a text file while the file is using it."""


class Detaches:
    def detach(self, other):
        print(type(file.detach()).__name__)
        return False

    __lt__ = detach

    def __index__(self):
        return 0


file = open("data", "w+")
try:
    file.seek(Detaches())
except ValueError as error:
    print(error)
