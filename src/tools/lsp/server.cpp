#include "tools/lsp/server.h"

#include <unistd.h>

#include <string>

#include "base/files.h"
#include "tools/lsp/session.h"

namespace eml::lsp {

int serve() {
  Session session;
  for (std::string bytes; !session.has_exited() && read_some(STDIN_FILENO, bytes) > 0; bytes.clear()) {
    write_standard_output(session.receive(bytes));
  }
  return session.exit_status();
}

}  // namespace eml::lsp
