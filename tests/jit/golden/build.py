def scaled(length, by=2):
    return length * by


def area(width, height):
    return scaled(width) * scaled(height, by=3)


for _ in range(3000):
    area(3, 4)
