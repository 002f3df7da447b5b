#include "load/csv_layout.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "base/value.h"

namespace harrow::load {
namespace {

constexpr size_t kMaxTitleLines = 20;

// One line, read roughly: quotes are dropped, and so are the separators within them.
struct SampleLine {
  std::string text;
  uint64_t number;  // From 0.

  CsvLayout Layout(std::optional<char> given) const {
    CsvLayout layout{number};
    for (const char candidate : {'|', ';', '\t', ',', '\x01'}) {
      if (text.find(candidate) != std::string::npos) layout.separator = candidate;
    }
    layout.separator = given.value_or(layout.separator);
    layout.padded = layout.separator != ' ' &&
                    text.find(std::string{layout.separator, ' '}) != std::string::npos;
    return layout;
  }

  std::vector<std::string> Split(char separator) const {
    std::vector<std::string> fields = absl::StrSplit(text, separator);
    for (std::string& field : fields) absl::StripAsciiWhitespace(&field);
    return fields;
  }
};

std::vector<SampleLine> SampleLines(std::string_view text, std::optional<char> separator) {
  const std::string marks = std::string("|;\t,") + separator.value_or(',');
  std::vector<SampleLine> lines(1);
  uint64_t number = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size() && lines.size() <= kMaxTitleLines + 2; ++i) {
    const char c = text[i];
    if (c == '\n' || c == '\r') {
      number += text.substr(i, 2) == "\r\n" ? 0 : 1;
      if (!quoted && !lines.back().text.empty()) lines.emplace_back();
      if (!quoted) lines.back().number = number;
    } else if (c == '"') {
      quoted = !quoted;
    } else {
      lines.back().text += quoted && marks.find(c) != std::string::npos ? '_' : c;
    }
  }
  return lines;
}

bool LooksLikeHeader(const std::vector<std::string>& fields) {
  return std::ranges::none_of(fields, [](const auto& it) { return ParseDouble(it).has_value(); });
}

bool HasAll(const std::vector<std::string>& fields, const std::vector<std::string>& names) {
  return std::ranges::all_of(names, [&](auto& name) { return std::ranges::count(fields, name); });
}

}  // namespace

CsvLayout FindLayout(std::string_view text, std::optional<char> separator, size_t columns) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  const SampleLine unquoted = SampleLines(text, separator)[0];
  const auto splits = [&](char mark) {
    const auto in = [&](std::string_view it) {
      return std::cmp_equal(std::ranges::count(it, mark) + 1, columns);
    };
    return in(line) || in(unquoted.text);
  };
  constexpr std::string_view kMarks = "\x01\t,;|";
  const auto* found = std::ranges::find_if(kMarks, splits);
  CsvLayout layout = unquoted.Layout(separator || found == kMarks.end() ? separator : *found);
  layout.padded = layout.separator == ',' && columns > 1 &&
                  std::vector<std::string>(absl::StrSplit(unquoted.text, ", ")).size() == columns;
  return layout;
}

CsvLayout FindLayout(std::string_view text, std::optional<char> separator, bool may_have_title,
                     const std::vector<std::string>& expected) {
  const std::vector<SampleLine> lines = SampleLines(text, separator);
  CsvLayout plain = lines[0].Layout(separator);
  plain.title_lines = 0;
  // R's write.table has quoted names between spaces.
  if (!separator && RE2::PartialMatch(text, R"(^"[^"\r\n]*"( "[^"\r\n]*")+[\r\n])")) {
    return {0, ' '};
  }
  // A title has text only in its first field.
  const auto header = std::ranges::find_if(lines, [&](const SampleLine& line) {
    const std::vector<std::string> fields = line.Split(line.Layout(separator).separator);
    return !std::all_of(fields.begin() + 1, fields.end(), [](auto& it) { return it.empty(); });
  });
  if (!may_have_title || header == lines.begin() || lines.end() - header < 2) return plain;
  const CsvLayout titled = header->Layout(separator);
  const std::vector<std::string> names = header->Split(titled.separator);
  if (!LooksLikeHeader(names) || header[1].Split(titled.separator).size() != names.size()) {
    return plain;
  }
  // Without one of these signs, it may be a file of one column whose values lack their quotes.
  const std::vector<std::string> first = lines[0].Split(titled.separator);
  if (first.size() == names.size() || header->number > header[-1].number + 1 ||
      first[0].starts_with('#') || (HasAll(names, expected) && !HasAll(first, expected))) {
    return titled;
  }
  // The header then has too few fields, and the error asks which is meant.
  return names.size() > 2 ? CsvLayout{0, titled.separator} : plain;
}

}  // namespace harrow::load
