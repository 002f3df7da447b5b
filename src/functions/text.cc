#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <utf8proc.h>

#include <unordered_set>

#include "functions/characters.h"
#include "functions/each.h"

namespace harrow::functions {
namespace {

constexpr int64_t kAll = INT32_MAX;

// The positions, from 0, of `count` items at `from`. That counts from 1, or from the end if it is
// negative.
std::pair<int64_t, int64_t> Window(int64_t size, int64_t from, int64_t count) {
  if (count < 0) Fail(Code::kInvalid, "a length of {} is negative", count);
  const int64_t first = from < 0 ? size + from : from - 1;
  return {std::clamp<int64_t>(first, 0, size), std::clamp<int64_t>(first + count, 0, size)};
}

Text Slice(Text bytes, int64_t from, int64_t count) {
  const auto [first, end] = Window(std::ssize(bytes), from, count);
  return bytes.substr(first, end - first);
}

Text Substring(Text text, int64_t from, int64_t count) {
  // Only a start from the end needs the true length.
  const auto [first, end] =
      Window(from < 0 ? CountCharacters(text) : std::ssize(text), from, count);
  text.remove_prefix(CharactersSize(text, first));
  return text.substr(0, CharactersSize(text, end - first));
}

Text Left(Text text, int64_t count) {
  return text.substr(0, CharactersSize(text, count < 0 ? CountCharacters(text) + count : count));
}

Text Right(Text text, int64_t count) {
  return text.substr(CharactersSize(text, count < 0 ? -count : CountCharacters(text) - count));
}

// Bytes that are not UTF-8 stay as they are.
template <utf8proc_int32_t (*kChange)(utf8proc_int32_t)>
std::string ChangeCase(Text text) {
  std::string changed;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto size =
        utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
    std::array<uint8_t, 4> bytes{static_cast<uint8_t>(text[0])};
    const auto new_size = size > 0 ? utf8proc_encode_char(kChange(code), bytes.data()) : 1;
    changed.append(bytes.begin(), bytes.begin() + new_size);
    text.remove_prefix(size > 0 ? size : 1);
  }
  return changed;
}

template <bool kLeft, bool kRight>
Text Trim(Text text, Text characters) {
  constexpr size_t kFewBytes = 64;
  std::unordered_set<Text> many;
  for (size_t at = 0, next = 0; characters.size() > kFewBytes && at < characters.size();
       at = next) {
    next = CharacterEnd(characters, at);
    many.insert(characters.substr(at, next - at));
  }
  size_t first = text.size();
  size_t end = 0;
  for (size_t at = 0, next = 0; at < text.size(); at = next) {
    next = CharacterEnd(text, at);
    const Text character = text.substr(at, next - at);
    if (many.empty() ? characters.find(character) != Text::npos : many.contains(character)) {
      continue;
    }
    first = std::min(first, at);
    end = next;
  }
  if (end == 0) return "";
  return text.substr(0, kRight ? end : text.size()).substr(kLeft ? first : 0);
}

std::string Replace(Text text, Text from, Text to) {
  std::string result;
  for (size_t at = 0; !from.empty() && (at = Search(text, from)) != Text::npos;) {
    CheckTextSize(result.append(text.substr(0, at)).append(to).size());
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

int64_t Position(Text text, Text wanted) {
  const size_t at = Search(text, wanted);
  return at == Text::npos ? 0 : CountCharacters(text.substr(0, at)) + 1;
}

Text SplitPart(Text text, Text separator, int64_t number) {
  if (separator.empty()) return number == 1 || number == -1 ? text : "";
  if (number < 0) {
    number += 2;
    for (size_t at = 0; (at = Search(text, separator, at)) != Text::npos; at += separator.size()) {
      ++number;
    }
  }
  for (; number > 0; --number) {
    const size_t at = Search(text, separator);
    if (number == 1) return text.substr(0, at);
    if (at == Text::npos) break;
    text.remove_prefix(at + separator.size());
  }
  return "";
}

// All before the separator of that number or, counting from the end, all after it.
Text SubstringIndex(Text text, Text separator, int64_t number) {
  if (separator.empty() || number == 0) return "";
  if (number < 0) {
    const std::string text_back(text.rbegin(), text.rend());
    const std::string separator_back(separator.rbegin(), separator.rend());
    return text.substr(text.size() - SubstringIndex(text_back, separator_back, -number).size());
  }
  for (size_t end = 0;; --number, end += separator.size()) {
    end = Search(text, separator, end);
    if (end == Text::npos || number == 1) return text.substr(0, end);
  }
}

int64_t Locate(Text wanted, Text text, int64_t from) {
  if (from < 1 || from > CountCharacters(text) + 1) return 0;
  const int64_t found = Position(text.substr(CharactersSize(text, from - 1)), wanted);
  return found == 0 ? 0 : found + from - 1;
}

std::string Repeat(Text text, int64_t times) {
  if (times <= 0 || text.empty()) return "";
  CheckTextSize(times);  // First, so that the size cannot overflow.
  CheckTextSize(times * text.size());
  std::string repeated;
  for (; times > 0; --times) repeated += text;
  return repeated;
}

std::string InitialCapitals(Text text) {
  std::string result;
  bool starts_word = true;
  for (size_t at = 0, next = 0; at < text.size(); at = next) {
    next = CharacterEnd(text, at);
    const Text character = text.substr(at, next - at);
    result += starts_word ? ChangeCase<utf8proc_toupper>(character)
                          : ChangeCase<utf8proc_tolower>(character);
    starts_word = absl::ascii_isspace(character[0]);
  }
  return result;
}

Maybe<int64_t> AsciiCode(Call& call, Text text) {
  if (text.empty() || absl::ascii_isascii(text[0])) return text.empty() ? 0 : text[0];
  return call.Bad("does not start with ASCII");
}

template <bool kLeft>
std::string Pad(Text text, int64_t length, Text fill) {
  text = text.substr(0, CharactersSize(text, length));
  const int64_t need = length - CountCharacters(text);
  const int64_t step = CountCharacters(fill);
  if (need <= 0 || step == 0) return std::string(text);
  CheckTextSize(need);  // First, so that the size cannot overflow.
  const size_t size = need / step * fill.size() + CharactersSize(fill, need % step);
  CheckTextSize(size);
  std::string padding(fill);
  while (padding.size() < size) padding.append(padding, 0, size - padding.size());
  padding.resize(size);
  return padding.insert(kLeft ? padding.size() : 0, text);
}

std::string Reverse(Text text) {
  std::string reversed(text.size(), '\0');
  for (size_t at = 0, next = 0; at < text.size(); at = next) {
    next = CharacterEnd(text, at);
    text.copy(&reversed[text.size() - next], next - at, at);
  }
  return reversed;
}

std::string Hex(Text bytes) {
  return absl::AsciiStrToUpper(absl::BytesToHexString({bytes.data(), bytes.size()}));
}

Maybe<std::string> Unhex(Call& call, Text text) {
  if (text.size() % 2 != 0 || !std::ranges::all_of(text, absl::ascii_isxdigit)) {
    return call.Bad("is not pairs of hex digits");
  }
  return absl::HexStringToBytes({text.data(), text.size()});
}

}  // namespace

std::vector<Function> TextFunctions() {
  return {
      {"length", {kText}, kExact, Each(CountCharacters)},
      {"octet_length", {kBytes}, kExact, Each([](Text bytes) { return Decimal{bytes.size()}; })},
      {"upper", {kText}, kText, Each(ChangeCase<utf8proc_toupper>)},
      {"lower", {kText}, kText, Each(ChangeCase<utf8proc_tolower>)},
      {"substr", {kText, kExact}, kText, Each([](Text text, int64_t from) {
         return Substring(text, from, kAll);
       })},
      {"substr", {kText, kExact, kExact}, kText, Each(Substring)},
      {"slice", {kBytes, kExact}, kText, Each([](Text bytes, int64_t from) {
         return Slice(bytes, from, kAll);
       })},
      {"slice", {kBytes, kExact, kExact}, kText, Each(Slice)},
      {"left", {kText, kExact}, kText, Each(Left)},
      {"right", {kText, kExact}, kText, Each(Right)},
      {"trim", {kText}, kText, Each([](Text text) { return Trim<true, true>(text, " "); })},
      {"ltrim", {kText}, kText, Each([](Text text) { return Trim<true, false>(text, " "); })},
      {"rtrim", {kText}, kText, Each([](Text text) { return Trim<false, true>(text, " "); })},
      {"trim", {kText, kText}, kText, Each(Trim<true, true>)},
      {"ltrim", {kText, kText}, kText, Each(Trim<true, false>)},
      {"rtrim", {kText, kText}, kText, Each(Trim<false, true>)},
      {"replace", {kText, kText, kText}, kText, Each(Replace)},
      {"strpos", {kText, kText}, kExact, Each(Position)},
      {"starts_with", {kText, kText}, kBoolean, Each([](Text text, Text start) {
         return text.starts_with(start);
       })},
      {"ends_with", {kText, kText}, kBoolean, Each([](Text text, Text end) {
         return text.ends_with(end);
       })},
      {"contains", {kText, kText}, kBoolean, Each([](Text text, Text part) {
         return Search(text, part) != Text::npos;
       })},
      {"split_part", {kText, kText, kExact}, kText, Each(SplitPart)},
      {"substring_index", {kText, kText, kExact}, kText, Each(SubstringIndex)},
      {"locate", {kText, kText}, kExact, Each([](Text wanted, Text text) {
         return Position(text, wanted);
       })},
      {"locate", {kText, kText, kExact}, kExact, Each(Locate)},
      {"repeat", {kText, kExact}, kText, Each(Repeat)},
      {"initcap", {kText}, kText, Each(InitialCapitals)},
      {"ascii", {kText}, kExact, Each(AsciiCode)},
      {"lpad", {kText, kExact}, kText, Each([](Text text, int64_t size) {
         return Pad<true>(text, size, " ");
       })},
      {"rpad", {kText, kExact}, kText, Each([](Text text, int64_t size) {
         return Pad<false>(text, size, " ");
       })},
      {"lpad", {kText, kExact, kText}, kText, Each(Pad<true>)},
      {"rpad", {kText, kExact, kText}, kText, Each(Pad<false>)},
      {"reverse", {kText}, kText, Each(Reverse)},
      {"hex", {kBytes}, kText, Each(Hex)},
      {"unhex", {kText}, kText, Each(Unhex)},
      {"_join", {kText, kText}, kText, Each([](Text a, Text b) {
         return std::string(a).append(b);
       })},
      {"_text", {kExact}, kText, Each([](Decimal number) { return ValueToText(number); })},
      {"_text", {kReal}, kText, Each([](double number) { return ValueToText(number); })},
      {"_text", {kBoolean}, kText, Each([](bool truth) { return ValueToText(truth); })},
  };
}

}  // namespace harrow::functions
