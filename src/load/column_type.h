#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/numeral.h"
#include "harrow.pb.h"

namespace harrow::load {

using Kind = pb::Schema::Kind;

std::string KindName(Kind kind);

// A type that the user has named: its kind, and any size. Throws kUsage.
pb::Schema::Field TypeNamed(const std::string& name);

// What to call the type of a field of a schema.
std::string NameOfType(const pb::Schema::Field& field);

// Works out the type of a column of a file, or holds it to one.
class ColumnType {
 public:
  // A declared type is fixed. A saved one may only widen: from integer to decimal to float, or from
  // date to timestamp.
  ColumnType(const pb::Schema::Field* declared, const pb::Schema::Field& saved);

  // Takes a field that is not empty. Returns false if it does not fit.
  bool Admit(std::string_view field);

  Kind kind() const;
  std::string name() const;

  // Gives a field of a schema this type, and says how many digits its numbers have.
  void SaveTo(pb::Schema::Field& field) const;

 private:
  Kind Classify(std::string_view field);
  Kind ClassifyNumber(std::string_view field, const Numeral& number);

  bool FitsDeclared(std::string_view field);

  pb::Schema::Field first_;  // As it was declared or saved.
  bool declared_;
  bool saved_;
  Kind kind_;
  // Of the numbers so far.
  int64_t whole_digits_ = 0;
  int64_t fraction_digits_ = 0;
  bool any_inexact_ = false;   // One is infinite, or has over 38 digits.
  bool any_too_fine_ = false;  // One has more digits than a double keeps.
  bool any_finite_ = false;
  bool any_bare_exponent_ = false;
  bool any_fraction_mark_ = false;  // A point, or an exponent with a sign.
};

}  // namespace harrow::load
