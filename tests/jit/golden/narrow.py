def mix(state, byte):
    state = ((state ^ byte) * 0x100000001B3) & 0xFFFFFFFFFFFFFFFF
    return (state ^ (state >> 33)) % 1000


for _ in range(3000):
    mix(0x3333333333333333, 7)
