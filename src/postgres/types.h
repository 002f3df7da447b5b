// PostgreSQL's types, and their text and binary forms.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "api/parameters.h"
#include "base/value.h"
#include "column/result.h"
#include "harrow/result.h"

namespace harrow::postgres {

// Their numbers in pg_type.
enum Oid : uint32_t {
  kUnspecified = 0,
  kBool = 16,
  kBytea = 17,
  kChar = 18,
  kName = 19,
  kInt8 = 20,
  kInt2 = 21,
  kInt4 = 23,
  kText = 25,
  kOid = 26,
  kFloat4 = 700,
  kFloat8 = 701,
  kUnknown = 705,
  kBpchar = 1042,
  kVarchar = 1043,
  kDate = 1082,
  kTimestamp = 1114,
  kTimestampTz = 1184,
  kNumeric = 1700,
};

struct TypeInfo {
  Oid oid;
  std::string_view name;      // As in pg_type.
  std::string_view sql_name;  // As format_type() gives it.
  int16_t size;               // -1 if it varies.
  char category;
};

std::span<const TypeInfo> AllTypes();
const TypeInfo* FindType(uint32_t oid);

// Takes PostgreSQL's names and Harrow's. Gives kUnspecified for any other.
Oid TypeNamed(std::string_view name);

struct Column {
  std::string name;
  Oid type = kText;
  int32_t modifier = -1;  // Of numeric(p,s), if those are known.
};

int32_t NumericModifier(int precision, int scale);

Column ColumnOf(const ResultColumn& column);

// For a statement that has not run: a type that will hold whatever numbers it gives.
Column ColumnOf(const ResultField& field);

// Whether a column of that type can be sent as one of the other, with nothing lost.
bool CanSendAs(Oid actual, Oid promised);

// Appends a value's size and bytes. It has the type `actual`; dates and times count microseconds.
void AppendField(std::string& out, const ValueView& value, Oid actual, const Column& column,
                 bool binary);

api::Parameter ReadParameter(uint32_t type, bool binary, const std::optional<std::string>& bytes);

// A value of the type, with which a statement can be planned.
api::Parameter ExampleOf(uint32_t type);

// The bytes that the text of a bytea stands for.
std::string ReadBytea(std::string_view text);

}  // namespace harrow::postgres
