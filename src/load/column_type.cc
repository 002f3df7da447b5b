#include "load/column_type.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/calendar.h"
#include "base/escape.h"
#include "base/value.h"
#include "sql/tokens.h"

namespace harrow::load {
namespace {

using Schema = pb::Schema;

// A wider column of fractions could not be summed exactly within Decimal's digits.
constexpr int64_t kMaxDecimalDigits = 30;

bool IsNumeric(Kind kind) { return kind >= Schema::INTEGER && kind <= Schema::FLOAT; }

bool Fits(std::string_view field, Kind kind) {
  if (kind == Schema::DATE) return IsIsoDate(field);
  if (kind == Schema::TIMESTAMP || kind == Schema::TIMESTAMPTZ) return ParseTime(field).has_value();
  if (kind == Schema::FLOAT) return ParseDouble(field).has_value();
  if (kind == Schema::TEXT) return true;
  const std::optional<Decimal> number = Decimal::Parse(field);
  return number && (kind == Schema::DECIMAL || number->scale == 0);
}

}  // namespace

std::string KindName(Kind kind) {
  return absl::AsciiStrToLower(Schema::Kind_Name(kind == Schema::UNKNOWN ? Schema::TEXT : kind));
}

Kind KindNamed(const std::string& name) {
  const std::string upper = absl::AsciiStrToUpper(name);
  if (upper == "INT" || upper == "BIGINT") return Schema::INTEGER;
  if (upper == "DATETIME") return Schema::TIMESTAMP;
  if (upper == "DOUBLE") return Schema::FLOAT;
  if (upper == "VARCHAR" || upper == "STRING") return Schema::TEXT;
  Kind kind = Schema::UNKNOWN;
  if (!Schema::Kind_Parse(upper, &kind) || kind == Schema::UNKNOWN) {
    Fail(Code::kUsage,
         "{} is not a type: use integer, decimal, float, date, timestamp, timestamptz or text",
         Quote(name));
  }
  return kind;
}

ColumnType::ColumnType(std::optional<Kind> declared, Kind saved)
    : declared_(declared.has_value()),
      saved_(saved != Schema::UNKNOWN),
      kind_(declared.value_or(saved)) {}

Kind ColumnType::Classify(std::string_view field) {
  if (const std::optional<Numeral> number = Numeral::Scan(field)) {
    return ClassifyNumber(field, *number);
  }
  if (const std::optional<IsoTime> time = ParseIsoTime(field)) {
    if (!time->whole) return Schema::TEXT;
    if (IsIsoDate(field)) return Schema::DATE;
    return time->zone.empty() ? Schema::TIMESTAMP : Schema::TIMESTAMPTZ;
  }
  const bool infinite =
      sql::Among(field.substr(field.starts_with('-') ? 1 : 0), {"inf", "Inf", "Infinity"});
  any_inexact_ |= infinite;
  return infinite ? Schema::DECIMAL : Schema::TEXT;
}

Kind ColumnType::ClassifyNumber(std::string_view field, const Numeral& number) {
  const int exponent = number.exponent.value_or(0);
  const int64_t whole = std::ssize(number.whole) + exponent;
  const int64_t fraction = std::ssize(number.fraction) - exponent;
  whole_digits_ = std::max(whole_digits_, whole);
  fraction_digits_ = std::max(fraction_digits_, fraction);
  any_finite_ = true;
  any_bare_exponent_ |= number.bare_exponent;
  any_fraction_mark_ |= number.point || (number.exponent && !number.bare_exponent);
  any_inexact_ = any_inexact_ ||
                 ((number.exponent || number.point) &&
                  field.size() + std::abs(exponent) > kMaxDecimalDigits && !Decimal::Parse(field));
  any_too_fine_ = any_too_fine_ || !number.FitsDouble();
  return number.point || number.exponent ? Schema::DECIMAL : Schema::INTEGER;
}

Kind ColumnType::kind() const {
  if (declared_ || kind_ != Schema::DECIMAL) return kind_;
  // With no sign that they are numbers, 12e4 and Inf may be codes.
  if (!saved_ && (!any_finite_ || (any_bare_exponent_ && !any_fraction_mark_))) return Schema::TEXT;
  if (!any_inexact_ &&
      (fraction_digits_ == 0 || whole_digits_ + fraction_digits_ <= kMaxDecimalDigits)) {
    return kind_;
  }
  if (!any_too_fine_) return Schema::FLOAT;
  // No field may lose digits. A query of a saved float says so, if one would.
  return !any_inexact_ ? Schema::DECIMAL : (saved_ ? Schema::FLOAT : Schema::TEXT);
}

bool ColumnType::Admit(std::string_view field) {
  if (declared_ || kind_ == Schema::TEXT) return Fits(field, kind_);
  const Kind found = Classify(field);
  // A time with no offset could be in any zone, so it does not go with one that has an offset.
  const auto on_a_clock = [](Kind kind) {
    return kind == Schema::DATE || kind == Schema::TIMESTAMP;
  };
  if (kind_ == Schema::UNKNOWN || found == kind_ || (IsNumeric(kind_) && IsNumeric(found)) ||
      (on_a_clock(kind_) && on_a_clock(found))) {
    kind_ = std::max(kind_, found);
    return true;
  }
  if (!saved_) kind_ = Schema::TEXT;
  return !saved_;
}

}  // namespace harrow::load
