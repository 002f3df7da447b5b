#include "api/parameters.h"

#include <absl/strings/numbers.h>

#include "base/escape.h"

namespace harrow::api {

std::map<size_t, size_t> ParameterPositions(const std::vector<sql::Token>& tokens) {
  std::map<size_t, size_t> positions;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].kind != sql::Token::Kind::kParameter) continue;
    size_t number = positions.size() + 1;
    if (tokens[i].value != "?" && (!absl::SimpleAtoi(tokens[i].value, &number) || number < 1)) {
      Fail(Code::kInvalid, "the parameter {} has no value", Quote(tokens[i].source));
    }
    positions[i] = number - 1;
  }
  return positions;
}

void EditedSql::Edit(const Speller& spell) {
  const std::vector<sql::Token> tokens = sql::Tokenize(text_);
  std::string edited;
  size_t copied = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::optional<std::string> spelling = spell(tokens, i);
    if (!spelling) continue;
    edited.append(text_, copied, tokens[i].at - copied);
    changes_.push_back({edited.size(), spelling->size(), tokens[i].source.size()});
    edited += *spelling;
    copied = tokens[i].at + tokens[i].source.size();
  }
  text_ = edited.append(text_, copied);
}

std::vector<Datum> EditedSql::Bind(std::span<const Parameter> parameters) {
  std::vector<Datum> values;
  std::ranges::transform(parameters, std::back_inserter(values), &Parameter::value);
  if (parameters.empty()) return values;
  const std::map<size_t, size_t> positions = ParameterPositions(sql::Tokenize(text_));
  Edit([&](const std::vector<sql::Token>& tokens, size_t i) -> std::optional<std::string> {
    const auto found = positions.find(i);
    if (found == positions.end() || found->second >= parameters.size()) return {};
    if (parameters[found->second].local_time) return fmt::format("\\{}", tokens[i].source);
    const std::string& type = parameters[found->second].type;
    if (type.empty()) return {};
    return fmt::format(" CAST({} AS {})", tokens[i].source, type);
  });
  return values;
}

size_t EditedSql::SourceOffset(size_t offset) const {
  for (size_t i = changes_.size(); i-- > 0;) {
    const Change& change = changes_[i];
    if (offset <= change.at) continue;
    const bool after = offset >= change.at + change.new_size;
    offset = after ? offset - change.new_size + change.old_size : change.at;
  }
  return offset;
}

}  // namespace harrow::api
