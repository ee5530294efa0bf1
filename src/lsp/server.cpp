#include "lsp/server.h"

#include <string>

#include "base/descriptor.h"
#include "lsp/session.h"

namespace eml::lsp {

int serve(int input, int output) {
  Session session;
  for (std::string bytes; !session.has_exited() && read_some(input, bytes) > 0; bytes.clear()) {
    if (write_all(output, session.receive(bytes)) != 0) return 1;
  }
  return session.exit_status();
}

}  // namespace eml::lsp
