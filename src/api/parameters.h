// Parameters of the types that a Datum lacks, for the front ends that are given such values.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harrow/sql.h"
#include "sql/tokens.h"

namespace harrow::api {

struct Parameter {
  Datum value;
  std::string type = {};    // What a CAST must make of it, such as date or bytes. Empty: nothing.
  bool local_time = false;  // As sql::Syntax::Spelling says.
};

// A statement in which some tokens have been spelled anew.
class EditedSql {
 public:
  explicit EditedSql(std::string text) : text_(std::move(text)) {}

  const std::string& text() const { return text_; }

  // `spell` is given the tokens and a position. It returns that token's new text, if it has one.
  using Speller = std::function<std::optional<std::string>(const std::vector<sql::Token>&, size_t)>;
  void Edit(const Speller& spell);

  // Marks or casts each parameter that needs it, and returns the values.
  std::vector<Datum> Bind(std::span<const Parameter> parameters);

  // Where that byte was before all the edits.
  size_t SourceOffset(size_t offset) const;

 private:
  struct Change {
    size_t at;  // In the text after the edit.
    size_t new_size;
    size_t old_size;
  };

  std::string text_;
  std::vector<Change> changes_;
};

// The position, from 0, of the parameter that each token stands for. Other tokens are left out.
std::map<size_t, size_t> ParameterPositions(const std::vector<sql::Token>& tokens);

}  // namespace harrow::api
