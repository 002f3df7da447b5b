// DECLARE TABLE: names and types for a table's columns and for the parts of its row key.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/decimal.h"

namespace harrow::sql {

struct Declared {
  std::string name;
  std::string type;  // A type that is stored as text; or, if `binary`, the FORM of to_FORM().
  bool binary = false;
  int64_t epoch_unit = 0;  // In microseconds, if the number is a time.
  bool reversed = false;
  std::string format = {};

  // Of a column.
  std::string column = {};
  std::optional<std::string> json_path = {};

  // Of a part of the key. With neither, it is all the rest.
  size_t width = 0;
  std::string until = {};

  // What a reversed time has been taken from.
  Int128 ReversedFrom() const;

  // Whether its text has a fixed size and sorts as its times do.
  bool HasOrderedFormat() const;
};

struct Declaration {
  std::string table;
  std::vector<std::string> salts;  // All of one size.
  std::string salt_until;
  std::vector<Declared> key;
  std::vector<Declared> columns;

  bool empty() const { return key.empty() && columns.empty(); }
};

// Empty text declares nothing. Throws kInvalid.
Declaration ParseDeclaration(std::string_view sql);

// The same for the statement at hand, which errors can point into.
Declaration ParseTypedDeclaration(std::string_view sql);

}  // namespace harrow::sql
