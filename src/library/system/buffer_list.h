#pragma once

#include <sys/uio.h>

#include <vector>

#include "runtime/bytes/buffer.h"
#include "runtime/core/operations.h"

namespace eml::rt {

// Several buffers, for a system call that gathers from them or scatters into them.
struct BufferList {
  std::vector<Buffer> buffers;
  std::vector<iovec> parts;

  static Result<BufferList> from(Value iterable, bool is_written) {
    BufferList list;
    EML_TRY(for_each(iterable, [&](const Ref& item) -> Status {
      const Buffer& buffer = list.buffers.emplace_back(
          EML_TRY(Buffer::acquire(item, is_written ? buffer_flags::kWritable : buffer_flags::kSimple)));
      list.parts.push_back({buffer.data(), buffer.size()});
      return Ok{};
    }));
    return list;
  }
};

}  // namespace eml::rt
