#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace harrow::load {

// A form of Java's Bytes.toBytes. SQL reads it with to_NAME().
struct BinaryForm {
  std::string_view name;
  std::optional<std::string> (*encode)(std::string_view form, std::string_view text);

  // Nothing if the form cannot hold what the text says.
  std::optional<std::string> Encode(std::string_view text) const { return encode(name, text); }
};

// Throws kUsage.
const BinaryForm& BinaryFormNamed(std::string_view name);

}  // namespace harrow::load
