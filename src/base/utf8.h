#pragma once

#include <google/protobuf/stubs/common.h>

#include <string_view>

#include "base/bytes.h"

namespace harrow {

inline bool IsAscii(std::string_view bytes) {
  constexpr uint64_t kHighBits = 0x8080808080808080;
  uint64_t seen = 0;
  for (; bytes.size() >= 2 * sizeof seen; bytes.remove_prefix(2 * sizeof seen)) {
    seen |= LoadNative<uint64_t>(bytes.data()) | LoadNative<uint64_t>(&bytes[sizeof seen]);
  }
  for (const char byte : bytes) seen |= static_cast<uint8_t>(byte);
  return (seen & kHighBits) == 0;
}

inline bool IsUtf8(std::string_view bytes) {
  return google::protobuf::internal::IsStructurallyValidUTF8({bytes.data(), bytes.size()});
}

}  // namespace harrow
