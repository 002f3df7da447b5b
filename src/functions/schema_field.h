// What the readers of protobuf and Avro share. Each gives one field as text, as json_text() does.
#pragma once

#include "base/escape.h"
#include "functions/each.h"

namespace harrow::functions {

// A kernel's work on one cell. `Reader::Read` throws kCorrupt if the cell does not fit the schema.
template <class Path, class Reader>
struct SchemaField {
  std::string compiled = {};
  Path path = {};

  Maybe<Text> operator()(Call& call, Text cell, Text wanted) {
    if (wanted != compiled) {
      if (!path.ParseFromString(std::string(wanted))) {
        Fail(Code::kInvalid, "the query is malformed");
      }
      compiled = wanted;
    }
    if (!cell.starts_with(path.prefix())) {
      return cell.empty() ? std::nullopt : call.Bad("does not start with " + Quote(path.prefix()));
    }
    try {
      return Reader(path, call.text).Read(cell.substr(path.prefix().size()));
    } catch (const Error& error) {
      if (error.code() != Code::kCorrupt) throw;
      return call.Bad(fmt::format("is not {} of the declared schema", Reader::kNoun));
    }
  }
};

// The double that prints as the float does: 19.99, and not 19.989999771118164.
inline double AsPrinted(float real) {
  std::array<char, 32> text{};
  return ParseDouble({text.data(), fmt::format_to(text.data(), "{}", real)}).value_or(real);
}

}  // namespace harrow::functions
