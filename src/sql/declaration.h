// DECLARE TABLE: names and types for a table's columns and for the parts of its row key.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/decimal.h"
#include "sql/tokens.h"

namespace harrow::sql {

struct Declared {
  std::string name;
  std::string type;  // A type that is stored as text; or, if `binary`, the FORM of to_FORM().
  bool binary = false;
  bool bytes = false;    // It is text that need not be UTF-8.
  size_t precision = 0;  // Of a decimal(precision, scale).
  size_t scale = 0;
  int64_t epoch_unit = 0;  // In microseconds, if the number is a time.
  bool reversed = false;
  std::string format = {};
  bool descending = false;  // Its bytes are inverted.

  // Of a column.
  std::string column = {};
  std::optional<std::string> path = {};  // Of a field: in JSON, unless the column has a FORMAT.
  std::optional<size_t> phoenix_field = {};

  // Of a part of the key. With neither, it is all the rest. A phoenix_char column has a width too.
  size_t width = 0;
  std::string until = {};

  bool IsOrderedBytes() const { return binary && type.starts_with("ordered_"); }

  // Whether it ends, or the key does, as a part of Phoenix's with no fixed width.
  bool EndsAtZero() const;

  // What a reversed time has been taken from.
  Int128 ReversedFrom() const;

  // Whether its text has a fixed size and sorts as its times do.
  bool HasOrderedFormat() const;
};

// A column whose cells are protobuf messages or Avro values.
struct CellFormat {
  enum class Source { kText, kFile, kDescriptors };

  std::string column;
  std::optional<std::string> message = {};  // Protobuf's. Avro has none.
  Source source = Source::kText;
  std::string schema = {};  // Or the path of its file.
  std::string prefix = {};  // What each cell starts with.
  SourceSpan span = {};     // Of the source and the schema, in the statement.
};

// Which bucket a key belongs in.
struct SaltHash {
  std::string name;
  std::optional<std::string> part = {};  // Otherwise it is of all that follows the salt.
};

struct Declaration {
  std::string table;
  std::vector<std::string> salts;  // All of one size.
  std::string salt_until;
  std::vector<Declared> key;
  std::vector<Declared> columns;
  std::optional<SaltHash> salt_hash;
  std::vector<CellFormat> formats;
  std::optional<std::string> marker;  // The column of the cell that Phoenix gives each row.
  bool dotted = false;                // As in Statement.
  bool loaded_key = false;  // The parts are the saved fields of which `load` made the key.

  bool empty() const { return key.empty() && columns.empty() && formats.empty() && !marker; }

  // Whether it has a column or a part of that name which is a decimal.
  bool MayHaveFraction(const std::string& name) const;

  // The salt, if there is one, and then the first `parts`, as _key_part() takes them.
  std::string KeyLayout(size_t parts = SIZE_MAX) const;
  bool EmptyPartIsNull() const;
};

// Empty text declares nothing. Throws kInvalid.
Declaration ParseDeclaration(std::string_view sql);

// The same for the statement at hand, which errors can point into.
Declaration ParseTypedDeclaration(std::string_view sql);

// A typed statement as it is saved. In a separator, a salt or a column's name, the user's \xNN is a
// byte; in saved text it never is, so such strings are written in hex.
std::string TextToSave(const std::vector<Token>& tokens);

}  // namespace harrow::sql
