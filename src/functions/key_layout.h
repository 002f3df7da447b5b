// Where the parts of a declared row key end. A query carries this to _key_part().
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/byte_reader.h"

namespace harrow::functions {

struct KeyPartLayout {
  enum Flag : uint8_t {
    kDescending = 1,  // Its bytes are inverted.
    // Phoenix's rule: it ends at \x00, or if it is descending at \xFF too. The key may end in place
    // of that byte, and any later parts are then NULL.
    kEndsAtZero = 2,
    kEmptyIsNull = 4,
    kOrderedBytes = 8,  // It tells its own size.
  };

  size_t width = 0;
  std::string_view until = {};
  uint8_t flags = 0;

  bool Has(Flag flag) const { return (flags & flag) != 0; }

  void AppendTo(std::string& out) const {
    AppendVarint(out, width);
    AppendDelimited(out, until);
    out += static_cast<char>(flags);
  }

  static KeyPartLayout Read(ByteReader& in) { return {in.Varint(), in.Delimited(), in.Byte()}; }
};

inline std::string Inverted(std::string_view bytes) {
  std::string inverted(bytes);
  for (char& byte : inverted) byte = static_cast<char>(~byte);
  return inverted;
}

// The size of the start of a key that has all those parts, with their separators. Nothing if the
// key does not fit them, or ends within them.
std::optional<size_t> PrefixSize(std::string_view key, std::string_view layout);

// The size of the value of HBase's OrderedBytes that the bytes start with, or npos.
size_t OrderedSize(std::string_view bytes, bool descending);

}  // namespace harrow::functions
