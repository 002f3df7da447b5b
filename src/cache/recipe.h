// Which segments a query reads, and how each is made from cells.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "column/decoded_column.h"
#include "functions/function.h"

namespace harrow::cache {

using Kind = pb::SegmentName;

// A segment's name, read.
class Recipe {
 public:
  // Throws kInvalid if the decoders do not fit together.
  explicit Recipe(pb::SegmentName parts);

  static Recipe Named(std::string_view name);
  static Recipe Of(Kind::Kind kind);
  static Recipe Of(Kind::Kind kind, const pb::Column& column);
  static Recipe Keys() { return Of(Kind::VALUE); }

  const pb::SegmentName& parts() const { return parts_; }
  const std::string& name() const { return name_; }
  Kind::Kind kind() const { return parts_.kind(); }
  bool is_per_row() const { return kind() != Kind::STRIPS && kind() != Kind::MARKED; }
  bool lists_cells() const { return kind() == Kind::QUALIFIERS || kind() == Kind::CELL_VALUES; }
  pb::Type type() const { return type_; }
  std::span<const functions::Function* const> decoders() const { return decoders_; }

  // The same column as it is stored.
  Recipe Undecoded() const;

  bool operator==(const Recipe& other) const { return name_ == other.name_; }

 private:
  pb::SegmentName parts_;
  std::string name_;
  pb::Type type_;
  std::vector<const functions::Function*> decoders_;
};

// No two are equal.
class Recipes : public std::vector<Recipe> {
 public:
  // Returns its position.
  size_t Add(const Recipe& recipe);
  void Add(const Recipes& more);

  // These two give what it takes to tell the time of each cell of these recipes, and to merge
  // changes into them.
  Recipes Times() const;
  Recipes KeysAndTimes() const;
};

// What a query reads from segments.
struct QueryRecipes {
  // Throws kInvalid if it is malformed.
  explicit QueryRecipes(const pb::Query& query);

  // An expression whose result is a segment; or, for a segment of AGES, the column's timestamp.
  struct Supply {
    uint32_t expression;
    size_t recipe;
  };

  Recipes recipes;
  std::vector<Supply> supplies;
  std::vector<size_t> witnesses;  // For each column, a recipe that is kAbsent where a row lacks it.
};

// Runs a recipe's decoders. Unlike a query, it fails on no cell, but notes what became of each.
class Decoding {
 public:
  explicit Decoding(Recipe recipe);
  Decoding(const Decoding&) = delete;

  // The result holds until the next call. Its outcomes are null if there are no decoders.
  DecodedColumn Run(const Vector& stored, Rows rows);

 private:
  struct Step {
    functions::Kernel kernel;
    Outcome refusal;
    std::vector<Vector> constants;
    Vector result;
  };

  void RunStep(Step& step, const Vector& input, Rows rows);

  Recipe recipe_;  // The constants point into it.
  std::vector<Step> steps_;
  PerRow<Outcome> outcomes_{};
  Arena text_;
};

}  // namespace harrow::cache
