#include "load/column_type.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <re2/re2.h>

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

Kind KindNamed(const std::string& name) {
  const std::string upper = absl::AsciiStrToUpper(name);
  if (upper == "INT" || upper == "BIGINT") return Schema::INTEGER;
  if (upper == "DATETIME") return Schema::TIMESTAMP;
  if (upper == "DOUBLE") return Schema::FLOAT;
  if (upper == "VARCHAR" || upper == "STRING" || upper == "BYTES") return Schema::TEXT;
  Kind kind = Schema::UNKNOWN;
  if (!Schema::Kind_Parse(upper, &kind) || kind == Schema::UNKNOWN) {
    Fail(Code::kUsage,
         "{} is not a type: use integer, decimal, decimal(p,s), float, date, timestamp, "
         "timestamptz, boolean, text or bytes",
         Quote(name));
  }
  return kind;
}

}  // namespace

std::string KindName(Kind kind) {
  return absl::AsciiStrToLower(Schema::Kind_Name(kind == Schema::UNKNOWN ? Schema::TEXT : kind));
}

Schema::Field TypeNamed(const std::string& name) {
  static const RE2 kSized(R"((?i)decimal *\( *(\d{1,9}) *(?:, *(\d{1,9}) *)?\))");
  Schema::Field type;
  uint32_t precision = 0;
  std::string scale;
  if (!RE2::FullMatch(name, kSized, &precision, &scale)) {
    type.set_kind(KindNamed(name));
    if (absl::EqualsIgnoreCase(name, "bytes")) type.set_bytes(true);
    return type;
  }
  type.set_kind(Schema::DECIMAL);
  type.set_fixed(true);
  type.set_scale(scale.empty() ? 0 : std::stoi(scale));
  if (precision < 1 || precision > Decimal::kMaxDigits || type.scale() > precision) {
    Fail(Code::kUsage, "in decimal(p,s), p is from 1 to {} and s from 0 to p", Decimal::kMaxDigits);
  }
  type.set_whole_digits(precision - type.scale());
  return type;
}

std::string NameOfType(const Schema::Field& field) {
  if (field.fixed()) {
    return fmt::format("decimal({},{})", field.whole_digits() + field.scale(), field.scale());
  }
  return field.bytes() && field.given() ? "bytes" : KindName(field.kind());
}

ColumnType::ColumnType(const Schema::Field* declared, const Schema::Field& saved)
    : first_(declared != nullptr ? *declared : saved),
      declared_(declared != nullptr || saved.fixed() || saved.kind() == Schema::BOOLEAN),
      saved_(saved.kind() != Schema::UNKNOWN),
      kind_(first_.kind()) {}

std::string ColumnType::name() const {
  return first_.fixed() ? NameOfType(first_) : KindName(kind());
}

void ColumnType::SaveTo(Schema::Field& field) const {
  if (first_.fixed() || (kind() != Schema::INTEGER && kind() != Schema::DECIMAL)) {
    field.clear_whole_digits();
    field.clear_scale();
  } else {
    const auto most = [](int64_t saved, int64_t seen) {
      return std::min<int64_t>(std::max(saved, seen), Decimal::kMaxDigits);
    };
    field.set_whole_digits(most(field.whole_digits(), whole_digits_));
    field.set_scale(most(field.scale(), fraction_digits_));
  }
  field.clear_fixed();
  if (first_.fixed()) field.MergeFrom(first_);
  first_.bytes() ? field.set_bytes(true) : field.clear_bytes();
}

bool ColumnType::FitsDeclared(std::string_view field) {
  if (kind_ == Schema::BOOLEAN) return ParseTruth(field).has_value();
  if (kind_ == Schema::DATE) return IsIsoDate(field);
  if (kind_ == Schema::TIMESTAMP || kind_ == Schema::TIMESTAMPTZ) {
    return ParseTime(field).has_value();
  }
  if (kind_ == Schema::FLOAT) return ParseDouble(field).has_value();
  const std::optional<Decimal> number = Decimal::Parse(field);
  if (!number || (kind_ == Schema::INTEGER && number->scale > 0)) return false;
  whole_digits_ = std::max<int64_t>(whole_digits_, number->WholeDigits());
  fraction_digits_ = std::max<int64_t>(fraction_digits_, number->scale);
  return !first_.fixed() || (whole_digits_ <= first_.whole_digits() &&
                             std::cmp_less_equal(number->Normalized().scale, first_.scale()));
}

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
  if (kind_ == Schema::TEXT) return true;
  if (declared_) return FitsDeclared(field);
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
