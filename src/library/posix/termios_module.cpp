#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <cstring>

#include "library/system/descriptors.h"
#include "library/system/system_call.h"

namespace eml::rt {
namespace {

Type& terminal_error() {
  static Type* const type = make_error_class("termios", "error", {&exception_type});
  return *type;
}

Status terminal_call(SystemCall action) {
  const auto error = static_cast<int>(-EML_TRY(try_system_call(action)));
  if (error <= 0) return Ok{};
  return raise_instance(EML_TRY(call(&terminal_error(), {make_int(error), make_str(std::strerror(error))})));
}

Ref get_settings(const Args& arguments) {
  const int descriptor = EML_TRY(number_of_file(arguments[0]));
  termios mode{};
  EML_TRY(terminal_call([&] { return tcgetattr(descriptor, &mode); }));
  const Ref characters = make_list();
  for (size_t i = 0; i < NCCS; ++i) {
    const bool is_count = (mode.c_lflag & ICANON) == 0 && (i == VMIN || i == VTIME);
    list_append(characters.as<List>(),
                is_count ? make_int(mode.c_cc[i]) : make_bytes({reinterpret_cast<const char*>(&mode.c_cc[i]), 1}));
  }
  Ref settings = make_list();
  for (const uint32_t number :
       {mode.c_iflag, mode.c_oflag, mode.c_cflag, mode.c_lflag, cfgetispeed(&mode), cfgetospeed(&mode)}) {
    list_append(settings.as<List>(), make_int(number));
  }
  list_append(settings.as<List>(), characters);
  return settings;
}

Ref set_settings(const Args& arguments) {
  const int descriptor = EML_TRY(number_of_file(arguments[0]));
  const int when = EML_TRY(to_c<int>(arguments[1]));
  if (!arguments[2].is<List>() || arguments[2].as<List>()->size != 7)
    return raise(type_error, {"tcsetattr, arg 3: must be 7 element list"});
  const Ref settings = make_tuple(arguments[2].as<List>()->span());
  const Value* items = settings.as<Tuple>()->items();
  if (!items[6].is<List>() || items[6].as<List>()->size != NCCS)
    return raise(type_error, {"tcsetattr: attributes[6] must be ", NCCS, " element list"});
  const Ref characters = make_tuple(items[6].as<List>()->span());
  termios mode{};
  EML_TRY(terminal_call([&] { return tcgetattr(descriptor, &mode); }));
  speed_t speeds[2];
  uint32_t* const targets[] = {&mode.c_iflag, &mode.c_oflag, &mode.c_cflag, &mode.c_lflag, &speeds[0], &speeds[1]};
  for (size_t i = 0; i < std::size(targets); ++i) *targets[i] = static_cast<uint32_t>(EML_TRY(to_c<int64_t>(items[i])));
  for (size_t i = 0; i < NCCS; ++i) {
    const Value item = characters.as<Tuple>()->items()[i];
    const bool is_character = item.is<Bytes>() && item.as<Bytes>()->length == 1;
    if (!is_character && !is_int(item))
      return raise(type_error, {"tcsetattr: elements of attributes must be characters or integers"});
    mode.c_cc[i] = is_character ? item.as<Bytes>()->data()[0] : static_cast<cc_t>(EML_TRY(to_c<int64_t>(item)));
  }
  return none_after(terminal_call([&] {
    return cfsetispeed(&mode, speeds[0]) != 0 || cfsetospeed(&mode, speeds[1]) != 0
               ? -1
               : tcsetattr(descriptor, when, &mode);
  }));
}

template <int (*Act)(int, int)>
Ref act_on_terminal(const Args& arguments) {
  const int descriptor = EML_TRY(number_of_file(arguments[0]));
  const int setting = EML_TRY(to_c<int>(arguments.optional(1)));
  return none_after(terminal_call([&] { return Act(descriptor, setting); }));
}

int drain(int descriptor, int /*setting*/) { return tcdrain(descriptor); }

Result<winsize> size_of_window(int descriptor) {
  winsize size{};
  EML_TRY(terminal_call([&] { return ioctl(descriptor, TIOCGWINSZ, &size); }));
  return size;
}

Ref get_size(const Args& arguments) {
  const winsize size = EML_TRY(size_of_window(EML_TRY(number_of_file(arguments[0]))));
  return make_tuple({make_int(size.ws_row), make_int(size.ws_col)});
}

Ref set_size(const Args& arguments) {
  const int descriptor = EML_TRY(number_of_file(arguments[0]));
  const Ref pair = is_iterable(arguments[1]) ? EML_TRY(tuple_from(arguments[1])) : make_tuple({});
  if (pair.as<Tuple>()->size != 2) return raise(type_error, {"tcsetwinsize, arg 2: must be a two-item sequence"});
  const auto rows = EML_TRY(to_c<int64_t>(pair.as<Tuple>()->items()[0]));
  const auto columns = EML_TRY(to_c<int64_t>(pair.as<Tuple>()->items()[1]));
  winsize size = EML_TRY(size_of_window(descriptor));
  size.ws_row = rows;
  size.ws_col = columns;
  if (size.ws_row != rows || size.ws_col != columns) return raise(overflow_error, {"winsize value(s) out of range."});
  return none_after(terminal_call([&] { return ioctl(descriptor, TIOCSWINSZ, &size); }));
}

constexpr SystemFunction kFunctions[] = {
    taking(1, "tcgetattr", get_settings, Reach::Looks),     taking(3, "tcsetattr", set_settings),
    taking(2, "tcsendbreak", act_on_terminal<tcsendbreak>), taking(1, "tcdrain", act_on_terminal<drain>),
    taking(2, "tcflush", act_on_terminal<tcflush>),         taking(2, "tcflow", act_on_terminal<tcflow>),
    taking(1, "tcgetwinsize", get_size, Reach::Looks),      taking(2, "tcsetwinsize", set_size),
};

constexpr Constant kConstants[] = {EML_CONSTANT(B0),
                                   EML_CONSTANT(B50),
                                   EML_CONSTANT(B75),
                                   EML_CONSTANT(B110),
                                   EML_CONSTANT(B134),
                                   EML_CONSTANT(B150),
                                   EML_CONSTANT(B200),
                                   EML_CONSTANT(B300),
                                   EML_CONSTANT(B600),
                                   EML_CONSTANT(B1200),
                                   EML_CONSTANT(B1800),
                                   EML_CONSTANT(B2400),
                                   EML_CONSTANT(B4800),
                                   EML_CONSTANT(B9600),
                                   EML_CONSTANT(B19200),
                                   EML_CONSTANT(B38400),
                                   EML_CONSTANT(B57600),
                                   EML_CONSTANT(B115200),
                                   EML_CONSTANT(B230400),
                                   EML_CONSTANT(B460800),
                                   EML_CONSTANT(B500000),
                                   EML_CONSTANT(B576000),
                                   EML_CONSTANT(B921600),
                                   EML_CONSTANT(B1000000),
                                   EML_CONSTANT(B1152000),
                                   EML_CONSTANT(B1500000),
                                   EML_CONSTANT(B2000000),
                                   EML_CONSTANT(B2500000),
                                   EML_CONSTANT(B3000000),
                                   EML_CONSTANT(B3500000),
                                   EML_CONSTANT(B4000000),
                                   EML_CONSTANT(CBAUDEX),
                                   EML_CONSTANT(TCSANOW),
                                   EML_CONSTANT(TCSADRAIN),
                                   EML_CONSTANT(TCSAFLUSH),
                                   EML_CONSTANT(TCIFLUSH),
                                   EML_CONSTANT(TCOFLUSH),
                                   EML_CONSTANT(TCIOFLUSH),
                                   EML_CONSTANT(TCOOFF),
                                   EML_CONSTANT(TCOON),
                                   EML_CONSTANT(TCIOFF),
                                   EML_CONSTANT(TCION),
                                   EML_CONSTANT(IGNBRK),
                                   EML_CONSTANT(BRKINT),
                                   EML_CONSTANT(IGNPAR),
                                   EML_CONSTANT(PARMRK),
                                   EML_CONSTANT(INPCK),
                                   EML_CONSTANT(ISTRIP),
                                   EML_CONSTANT(INLCR),
                                   EML_CONSTANT(IGNCR),
                                   EML_CONSTANT(ICRNL),
                                   EML_CONSTANT(IUCLC),
                                   EML_CONSTANT(IXON),
                                   EML_CONSTANT(IXANY),
                                   EML_CONSTANT(IXOFF),
                                   EML_CONSTANT(IMAXBEL),
                                   EML_CONSTANT(IUTF8),
                                   EML_CONSTANT(OPOST),
                                   EML_CONSTANT(OLCUC),
                                   EML_CONSTANT(ONLCR),
                                   EML_CONSTANT(OCRNL),
                                   EML_CONSTANT(ONOCR),
                                   EML_CONSTANT(ONLRET),
                                   EML_CONSTANT(OFILL),
                                   EML_CONSTANT(OFDEL),
                                   EML_CONSTANT(NLDLY),
                                   EML_CONSTANT(CRDLY),
                                   EML_CONSTANT(TABDLY),
                                   EML_CONSTANT(BSDLY),
                                   EML_CONSTANT(VTDLY),
                                   EML_CONSTANT(FFDLY),
                                   EML_CONSTANT(NL0),
                                   EML_CONSTANT(NL1),
                                   EML_CONSTANT(CR0),
                                   EML_CONSTANT(CR1),
                                   EML_CONSTANT(CR2),
                                   EML_CONSTANT(CR3),
                                   EML_CONSTANT(TAB0),
                                   EML_CONSTANT(TAB1),
                                   EML_CONSTANT(TAB2),
                                   EML_CONSTANT(TAB3),
                                   EML_CONSTANT(XTABS),
                                   EML_CONSTANT(BS0),
                                   EML_CONSTANT(BS1),
                                   EML_CONSTANT(VT0),
                                   EML_CONSTANT(VT1),
                                   EML_CONSTANT(FF0),
                                   EML_CONSTANT(FF1),
                                   EML_CONSTANT(CSIZE),
                                   EML_CONSTANT(CSTOPB),
                                   EML_CONSTANT(CREAD),
                                   EML_CONSTANT(PARENB),
                                   EML_CONSTANT(PARODD),
                                   EML_CONSTANT(HUPCL),
                                   EML_CONSTANT(CLOCAL),
                                   EML_CONSTANT(CIBAUD),
                                   EML_CONSTANT(CRTSCTS),
                                   EML_CONSTANT(CS5),
                                   EML_CONSTANT(CS6),
                                   EML_CONSTANT(CS7),
                                   EML_CONSTANT(CS8),
                                   EML_CONSTANT(ISIG),
                                   EML_CONSTANT(ICANON),
                                   EML_CONSTANT(XCASE),
                                   EML_CONSTANT(ECHO),
                                   EML_CONSTANT(ECHOE),
                                   EML_CONSTANT(ECHOK),
                                   EML_CONSTANT(ECHONL),
                                   EML_CONSTANT(ECHOCTL),
                                   EML_CONSTANT(ECHOPRT),
                                   EML_CONSTANT(ECHOKE),
                                   EML_CONSTANT(FLUSHO),
                                   EML_CONSTANT(NOFLSH),
                                   EML_CONSTANT(TOSTOP),
                                   EML_CONSTANT(PENDIN),
                                   EML_CONSTANT(IEXTEN),
                                   EML_CONSTANT(EXTPROC),
                                   EML_CONSTANT(VINTR),
                                   EML_CONSTANT(VQUIT),
                                   EML_CONSTANT(VERASE),
                                   EML_CONSTANT(VKILL),
                                   EML_CONSTANT(VEOF),
                                   EML_CONSTANT(VTIME),
                                   EML_CONSTANT(VMIN),
                                   EML_CONSTANT(VSWTC),
                                   {"VSWTCH", 7},
                                   EML_CONSTANT(VSTART),
                                   EML_CONSTANT(VSTOP),
                                   EML_CONSTANT(VSUSP),
                                   EML_CONSTANT(VEOL),
                                   EML_CONSTANT(VREPRINT),
                                   EML_CONSTANT(VDISCARD),
                                   EML_CONSTANT(VWERASE),
                                   EML_CONSTANT(VLNEXT),
                                   EML_CONSTANT(VEOL2),
                                   EML_CONSTANT(CBAUD),
                                   EML_CONSTANT(CDSUSP),
                                   EML_CONSTANT(CEOF),
                                   EML_CONSTANT(CEOL),
                                   EML_CONSTANT(CEOT),
                                   EML_CONSTANT(CERASE),
                                   EML_CONSTANT(CFLUSH),
                                   EML_CONSTANT(CINTR),
                                   EML_CONSTANT(CKILL),
                                   EML_CONSTANT(CLNEXT),
                                   EML_CONSTANT(CQUIT),
                                   EML_CONSTANT(CRPRNT),
                                   EML_CONSTANT(CSTART),
                                   EML_CONSTANT(CSTOP),
                                   EML_CONSTANT(CSUSP),
                                   EML_CONSTANT(CWERASE),
                                   EML_CONSTANT(EXTA),
                                   EML_CONSTANT(EXTB),
                                   EML_CONSTANT(FIOASYNC),
                                   EML_CONSTANT(FIOCLEX),
                                   EML_CONSTANT(FIONBIO),
                                   EML_CONSTANT(FIONCLEX),
                                   EML_CONSTANT(FIONREAD),
                                   EML_CONSTANT(IOCSIZE_MASK),
                                   EML_CONSTANT(IOCSIZE_SHIFT),
                                   EML_CONSTANT(NCC),
                                   EML_CONSTANT(NCCS),
                                   EML_CONSTANT(N_MOUSE),
                                   EML_CONSTANT(N_PPP),
                                   EML_CONSTANT(N_SLIP),
                                   EML_CONSTANT(N_STRIP),
                                   EML_CONSTANT(N_TTY),
                                   EML_CONSTANT(TCFLSH),
                                   EML_CONSTANT(TCGETA),
                                   EML_CONSTANT(TCGETS),
                                   EML_CONSTANT(TCSBRK),
                                   EML_CONSTANT(TCSBRKP),
                                   EML_CONSTANT(TCSETA),
                                   EML_CONSTANT(TCSETAF),
                                   EML_CONSTANT(TCSETAW),
                                   EML_CONSTANT(TCSETS),
                                   EML_CONSTANT(TCSETSF),
                                   EML_CONSTANT(TCSETSW),
                                   EML_CONSTANT(TCXONC),
                                   EML_CONSTANT(TIOCCONS),
                                   EML_CONSTANT(TIOCEXCL),
                                   EML_CONSTANT(TIOCGETD),
                                   EML_CONSTANT(TIOCGICOUNT),
                                   EML_CONSTANT(TIOCGLCKTRMIOS),
                                   EML_CONSTANT(TIOCGPGRP),
                                   EML_CONSTANT(TIOCGSERIAL),
                                   EML_CONSTANT(TIOCGSOFTCAR),
                                   EML_CONSTANT(TIOCGWINSZ),
                                   EML_CONSTANT(TIOCINQ),
                                   EML_CONSTANT(TIOCLINUX),
                                   EML_CONSTANT(TIOCMBIC),
                                   EML_CONSTANT(TIOCMBIS),
                                   EML_CONSTANT(TIOCMGET),
                                   EML_CONSTANT(TIOCMIWAIT),
                                   EML_CONSTANT(TIOCMSET),
                                   EML_CONSTANT(TIOCM_CAR),
                                   EML_CONSTANT(TIOCM_CD),
                                   EML_CONSTANT(TIOCM_CTS),
                                   EML_CONSTANT(TIOCM_DSR),
                                   EML_CONSTANT(TIOCM_DTR),
                                   EML_CONSTANT(TIOCM_LE),
                                   EML_CONSTANT(TIOCM_RI),
                                   EML_CONSTANT(TIOCM_RNG),
                                   EML_CONSTANT(TIOCM_RTS),
                                   EML_CONSTANT(TIOCM_SR),
                                   EML_CONSTANT(TIOCM_ST),
                                   EML_CONSTANT(TIOCNOTTY),
                                   EML_CONSTANT(TIOCNXCL),
                                   EML_CONSTANT(TIOCOUTQ),
                                   EML_CONSTANT(TIOCPKT),
                                   EML_CONSTANT(TIOCPKT_DATA),
                                   EML_CONSTANT(TIOCPKT_DOSTOP),
                                   EML_CONSTANT(TIOCPKT_FLUSHREAD),
                                   EML_CONSTANT(TIOCPKT_FLUSHWRITE),
                                   EML_CONSTANT(TIOCPKT_NOSTOP),
                                   EML_CONSTANT(TIOCPKT_START),
                                   EML_CONSTANT(TIOCPKT_STOP),
                                   EML_CONSTANT(TIOCSCTTY),
                                   EML_CONSTANT(TIOCSERCONFIG),
                                   EML_CONSTANT(TIOCSERGETLSR),
                                   EML_CONSTANT(TIOCSERGETMULTI),
                                   EML_CONSTANT(TIOCSERGSTRUCT),
                                   EML_CONSTANT(TIOCSERGWILD),
                                   EML_CONSTANT(TIOCSERSETMULTI),
                                   EML_CONSTANT(TIOCSERSWILD),
                                   EML_CONSTANT(TIOCSER_TEMT),
                                   EML_CONSTANT(TIOCSETD),
                                   EML_CONSTANT(TIOCSLCKTRMIOS),
                                   EML_CONSTANT(TIOCSPGRP),
                                   EML_CONSTANT(TIOCSSERIAL),
                                   EML_CONSTANT(TIOCSSOFTCAR),
                                   EML_CONSTANT(TIOCSTI),
                                   EML_CONSTANT(TIOCSWINSZ),
                                   EML_CONSTANT(_POSIX_VDISABLE)};

Status populate(Module* module) {
  add_constants(module, kConstants);
  add_type_to_module(module, terminal_error());
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef termios_module{"termios", kGuarded<kFunctions>, populate};

}  // namespace eml::rt
