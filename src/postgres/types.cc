#include "postgres/types.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <re2/re2.h>

#include "base/calendar.h"
#include "base/escape.h"
#include "base/utf8.h"
#include "postgres/failure.h"
#include "postgres/numeric.h"
#include "sql/literals.h"

namespace harrow::postgres {
namespace {

// PostgreSQL counts from the year 2000.
constexpr int64_t kEpoch = 10'957 * kDay;

constexpr auto kTypes = std::to_array<TypeInfo>({
    {kBool, "bool", "boolean", 1, 'B'},
    {kBytea, "bytea", "bytea", -1, 'U'},
    {kChar, "char", "\"char\"", 1, 'Z'},
    {kName, "name", "name", 64, 'S'},
    {kInt8, "int8", "bigint", 8, 'N'},
    {kInt2, "int2", "smallint", 2, 'N'},
    {kInt4, "int4", "integer", 4, 'N'},
    {kText, "text", "text", -1, 'S'},
    {kOid, "oid", "oid", 4, 'N'},
    {kFloat4, "float4", "real", 4, 'N'},
    {kFloat8, "float8", "double precision", 8, 'N'},
    {kUnknown, "unknown", "unknown", -2, 'X'},
    {kBpchar, "bpchar", "character", -1, 'S'},
    {kVarchar, "varchar", "character varying", -1, 'S'},
    {kDate, "date", "date", 4, 'D'},
    {kTimestamp, "timestamp", "timestamp without time zone", 8, 'D'},
    {kTimestampTz, "timestamptz", "timestamp with time zone", 8, 'D'},
    {kNumeric, "numeric", "numeric", -1, 'N'},
});

std::string TextForm(const ValueView& value, Oid type) {
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "t" : "f";
  if (const auto* real = std::get_if<double>(&value); real != nullptr && !std::isfinite(*real)) {
    return std::isnan(*real) ? "NaN" : *real > 0 ? "Infinity" : "-Infinity";
  }
  if (type != kDate && type != kTimestamp && type != kTimestampTz) return ValueToText(value);
  return TimeText(type == kDate        ? Type::kDate
                  : type == kTimestamp ? Type::kClock
                                       : Type::kInstant,
                  static_cast<int64_t>(std::get<Decimal>(value).units));
}

void AppendBinary(std::string& out, const ValueView& value, Oid type) {
  if (type == kBool) return out.push_back(std::get<bool>(value) ? 1 : 0);
  if (type == kFloat8) {
    return AppendBig<int64_t>(out, std::bit_cast<int64_t>(std::get<double>(value)));
  }
  if (type == kNumeric) return AppendNumeric(out, std::get<Decimal>(value));
  const auto units = static_cast<int64_t>(std::get<Decimal>(value).units);
  if (type == kDate) return AppendBig<int32_t>(out, static_cast<int32_t>((units - kEpoch) / kDay));
  AppendBig<int64_t>(out, type == kInt8 ? units : units - kEpoch);
}

void AppendString(std::string& out, std::string_view bytes, const Column& column, bool binary) {
  // A client in C would take a zero byte for the end.
  if (column.type == kText && bytes.find('\0') != std::string_view::npos) {
    Refuse(state::kCharacterNotInRepertoire,
           "column {} was taken for text, but {} has a zero byte; write CAST(... AS BYTEA)",
           Quote(column.name), Quote(bytes));
  }
  if (column.type == kText || binary) {
    out += bytes;
  } else {
    (out += "\\x") += absl::BytesToHexString({bytes.data(), bytes.size()});
  }
}

// The text form of a value that has come as binary.
std::string FromBinary(const TypeInfo& type, std::string_view bytes) {
  if (type.oid == kNumeric) return NumericText(bytes);
  if (std::ssize(bytes) != type.size) {
    Refuse(state::kInvalidBinaryRepresentation, "a binary {} cannot have {} bytes", type.name,
           bytes.size());
  }
  int64_t number = type.size == 8   ? LoadBig<int64_t>(bytes.data())
                   : type.size == 4 ? LoadBig<int32_t>(bytes.data())
                   : type.size == 2 ? LoadBig<int16_t>(bytes.data())
                                    : LoadBig<int8_t>(bytes.data());
  if (type.oid == kBool) return number != 0 ? "t" : "f";
  if (type.oid == kFloat4) {
    return TextForm(double{std::bit_cast<float>(static_cast<int32_t>(number))}, kFloat8);
  }
  if (type.oid == kFloat8) return TextForm(std::bit_cast<double>(number), kFloat8);
  if (type.oid == kOid) number = static_cast<uint32_t>(number);
  if (type.category != 'D') return std::to_string(number);
  const Int128 time = Int128{number} * (type.oid == kDate ? kDay : 1) + kEpoch;
  if (time < kFirstTime || time > kLastTime) {
    Refuse(state::kInvalidParameterValue, "a {} is outside the years 1 to 9999", type.name);
  }
  return TextForm(Decimal{time}, type.oid);
}

api::Parameter FromText(const TypeInfo& type, const std::string& given) {
  const std::string text = absl::AsciiStrToLower(absl::StripAsciiWhitespace(given));
  if (type.oid == kBool) {
    if (sql::Among(text, {"t", "true", "y", "yes", "on", "1"})) return {true};
    if (sql::Among(text, {"f", "false", "n", "no", "off", "0"})) return {false};
  } else if (type.oid == kFloat4 || type.oid == kFloat8) {
    if (const auto real = ParseDouble(given)) {
      return {type.oid == kFloat4 ? static_cast<float>(*real) : *real};
    }
  } else if (type.category == 'D') {
    const std::string clock =
        sql::LocalTimeAs(given, type.oid == kTimestampTz ? Type::kInstant : Type::kClock);
    if (ParseTime(clock)) return {clock, std::string(type.name)};
  } else if (const auto number = Decimal::Parse(text);
             number && (type.oid == kNumeric || number->scale == 0)) {
    return {{Datum::Kind::kExact, number->ToString()}};
  }
  Refuse(state::kInvalidTextRepresentation, "the parameter {} is not a {} that Harrow can hold",
         Quote(given), type.sql_name);
}

}  // namespace

std::span<const TypeInfo> AllTypes() { return kTypes; }

const TypeInfo* FindType(uint32_t oid) {
  const auto* found = std::ranges::find(kTypes, oid, &TypeInfo::oid);
  return found != kTypes.end() ? found : nullptr;
}

Oid TypeNamed(std::string_view name) {
  static const std::map<std::string_view, Oid> kOtherNames = {
      {"bytes", kBytea},  {"blob", kBytea}, {"decimal", kNumeric}, {"double", kFloat8},
      {"float", kFloat8}, {"int", kInt4},   {"untyped", kText}};
  if (kOtherNames.contains(name)) return kOtherNames.at(name);
  const auto* found = std::ranges::find_if(
      kTypes, [&](const TypeInfo& it) { return it.name == name || it.sql_name == name; });
  return found != kTypes.end() ? found->oid : kUnspecified;
}

int32_t NumericModifier(int precision, int scale) { return (precision << 16 | scale) + 4; }

Column ColumnOf(const ResultColumn& column) {
  // In the order of the result's types.
  constexpr std::array kOids = {kBool,      kInt8,        kNumeric, kFloat8, kDate,
                                kTimestamp, kTimestampTz, kText,    kBytea};
  const Oid type = kOids.at(static_cast<size_t>(column.type));
  return {column.name, type,
          type == kNumeric ? NumericModifier(column.precision, column.scale) : -1};
}

Column ColumnOf(const ResultField& field) {
  static const std::map<Type, Oid> kOids = {
      {Type::kText, kText},       {Type::kBytes, kBytea},        {Type::kBoolean, kBool},
      {Type::kExact, kNumeric},   {Type::kReal, kFloat8},        {Type::kDate, kDate},
      {Type::kClock, kTimestamp}, {Type::kInstant, kTimestampTz}};
  const bool integer = field.type == Type::kExact && field.whole && field.precision == 0;
  return {Escape(field.label, Whitespace::kKeep), integer ? kInt8 : kOids.at(field.type),
          field.fixed ? NumericModifier(field.precision, field.scale) : -1};
}

bool CanSendAs(Oid actual, Oid promised) {
  return actual == promised || (actual == kInt8 && promised == kNumeric) ||
         (actual == kText && promised == kBytea) || (actual != kBytea && promised == kText);
}

void AppendField(std::string& out, const ValueView& value, Oid actual, const Column& column,
                 bool binary) {
  AppendBig<int32_t>(out, -1);
  if (std::holds_alternative<Null>(value)) return;
  const size_t start = out.size();
  if (const auto* bytes = std::get_if<std::string_view>(&value)) {
    AppendString(out, *bytes, column, binary);
  } else if (binary && column.type != kText) {
    AppendBinary(out, value, column.type);
  } else {
    out += TextForm(value, actual);
  }
  StoreNative(&out[start - sizeof(int32_t)], SwapBytes(static_cast<int32_t>(out.size() - start)));
}

api::Parameter ReadParameter(uint32_t type, bool binary, const std::optional<std::string>& bytes) {
  static const RE2 kHexBytes(R"(\\x(?:[[:xdigit:]]{2})*)");
  if (!bytes) return {};
  const TypeInfo* info = FindType(type == kUnspecified ? kUnknown : type);
  if (info == nullptr) {
    Refuse(
        state::kFeatureNotSupported,
        "a parameter of PostgreSQL's type {} is not supported; it can be text, bytes, a number, a "
        "boolean, a date or a timestamp",
        type);
  }
  if (type == kBytea) return {binary ? *bytes : ReadBytea(*bytes), "bytes"};
  if (info->oid == kUnknown && (binary || RE2::FullMatch(*bytes, kHexBytes))) {
    Refuse(state::kIndeterminateDatatype,
           "the parameter {} has no type, and may be text or bytes; put ::text or ::bytea after it",
           Quote(*bytes));
  }
  if (info->category == 'B' || info->category == 'N' || info->category == 'D') {
    return FromText(*info, binary ? FromBinary(*info, *bytes) : *bytes);
  }
  if (!IsUtf8(*bytes)) {
    Refuse(state::kCharacterNotInRepertoire, "the parameter {} is not UTF-8", Quote(*bytes));
  }
  return {*bytes, "", info->oid == kUnknown && sql::IsLocalTime(*bytes)};
}

api::Parameter ExampleOf(uint32_t type) {
  const TypeInfo* info = FindType(type);
  if (info == nullptr ||
      (info->category != 'B' && info->category != 'N' && info->category != 'D')) {
    return {nullptr, type == kBytea ? "bytes" : ""};
  }
  return FromText(*info, info->category == 'D' ? "2000-01-01" : type == kNumeric ? "1.0" : "1");
}

std::string ReadBytea(std::string_view text) {
  static const RE2 kHex(R"(\\x(?:\s*[[:xdigit:]]{2})*\s*)");
  static const RE2 kOctal(R"((?s)(?:[^\\]|\\\\|\\[0-3][0-7]{2})*)");
  std::string bytes;
  if (RE2::FullMatch(text, kHex)) {
    std::ranges::copy_if(text.substr(2), std::back_inserter(bytes), absl::ascii_isxdigit);
    return absl::HexStringToBytes(bytes);
  }
  if (!RE2::FullMatch(text, kOctal) || !absl::CUnescape({text.data(), text.size()}, &bytes)) {
    Refuse(state::kInvalidTextRepresentation, "{} is not a bytea, such as \\x00ff", Quote(text));
  }
  return bytes;
}

}  // namespace harrow::postgres
