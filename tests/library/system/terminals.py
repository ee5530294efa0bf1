import fcntl
import grp
import os
import pwd
import resource
import struct
import termios
import time
import tty

master, slave = os.openpty()
print(os.isatty(slave), os.ttyname(slave) == os.ptsname(master), termios.tcgetattr(slave)[6][termios.VINTR])
termios.tcsetwinsize(slave, (30, 100))
print(os.get_terminal_size(slave), struct.unpack("4H", fcntl.ioctl(slave, termios.TIOCGWINSZ, bytes(8))))
tty.setraw(slave)
with open(slave, "w", encoding="utf-8") as terminal:
    terminal.write("a line\n")
    print(terminal.line_buffering, os.read(master, 100), termios.tcgetattr(terminal)[6][termios.VMIN])

with open("locked", "wb") as first, open("locked", "rb") as second:
    print(fcntl.fcntl(first, fcntl.F_GETFD) == fcntl.FD_CLOEXEC)
    fcntl.flock(first, fcntl.LOCK_EX)
    for attempt in (lambda: fcntl.flock(second, fcntl.LOCK_SH | fcntl.LOCK_NB), lambda: termios.tcgetattr(first)):
        try:
            attempt()
        except (OSError, termios.error) as error:
            print(type(error).__name__, error)

print(pwd.getpwuid(0).pw_name, pwd.getpwnam("root")[2], grp.getgrgid(0).gr_name)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
print(resource.getrlimit(resource.RLIMIT_CORE), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > 0)

os.environ["TZ"] = "EST+05EDT,M3.2.0,M11.1.0"
time.tzset()
summer = time.localtime(1_720_000_000)
print(time.tzname, time.timezone, summer, summer.tm_zone, time.mktime(summer), time.strftime("%F %T %z é", summer))
print(time.strptime("2024-02-29", "%Y-%m-%d").tm_yday, time.asctime(summer), time.get_clock_info("monotonic").monotonic)
