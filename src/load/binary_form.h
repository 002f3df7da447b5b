#pragma once

#include <string>
#include <string_view>

namespace harrow::load {

// A form of Java's Bytes.toBytes. SQL reads it with to_NAME().
struct BinaryForm {
  std::string_view name;
  // Returns false if the form cannot hold what the text says.
  bool (*append)(std::string_view text, std::string& out);
};

// Throws kUsage.
const BinaryForm& BinaryFormNamed(std::string_view name);

}  // namespace harrow::load
