// Values as a declared type stores them. Nothing is rounded or cut, but for a float.
#pragma once

#include <string>

#include "column/type.h"
#include "sql/declaration.h"

namespace harrow::write {

struct TypedValue {
  Type type = Type::kText;
  ValueView value = {};

  bool is_null() const { return std::holds_alternative<Null>(value); }
};

// What SQL reads the item as.
Type TypeOf(const sql::Declared& item);

// The value must not be NULL. Throws kInvalid if it does not fit.
std::string StoredBytes(const sql::Declared& item, const TypedValue& given);

[[noreturn]] void FailMisfit(const sql::Declared& item, const TypedValue& given,
                             std::string_view why = {});

}  // namespace harrow::write
