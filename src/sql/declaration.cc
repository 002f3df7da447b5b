#include "sql/declaration.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>

#include <set>

#include "base/calendar.h"
#include "base/escape.h"
#include "functions/function.h"
#include "functions/integer_form.h"
#include "functions/key_layout.h"
#include "sql/tokens.h"

namespace harrow::sql {
namespace {

constexpr size_t kMaxBuckets = 4096;
constexpr size_t kMaxKeyParts = 64;

size_t NaturalWidth(const Declared& part) {
  if (!part.binary) {
    if (part.HasOrderedFormat()) return FormatTimeAs(0, part.format).size();
    return part.type == "date" && part.format.empty() ? FormatDate(0).size() : 0;
  }
  if (const auto* form = functions::FindIntegerForm(part.type)) return form->Write(0).size();
  const size_t header = part.IsOrderedBytes() ? 1 : 0;
  const auto has = [&](const char* word) { return part.type.find(word) != std::string::npos; };
  if (has("double") || has("_date")) return header + 8;
  if (has("float")) return header + 4;
  if (has("_timestamp")) return 12;
  return has("boolean") ? 1 : 0;
}

std::string SaltOf(size_t bucket, size_t width, std::string_view digits) {
  const size_t base = digits.empty() ? 256 : digits.size();
  std::string salt(width, '\0');
  for (size_t i = width; i-- > 0; bucket /= base) {
    salt[i] = digits.empty() ? static_cast<char>(bucket % base) : digits[bucket % base];
  }
  if (bucket > 0) Fail(Code::kInvalid, "a salt of WIDTH {} cannot have that many buckets", width);
  return salt;
}

class DeclarationParser {
 public:
  explicit DeclarationParser(std::string_view sql) : tokens_(Tokenize(sql)) {}

  Declaration Run() {
    Need("declare");
    Need("table");
    result_.table = Name();
    result_.dotted = Take(".");
    if (result_.dotted) result_.table += ":" + Name();
    Need("(");
    if (!Take(")")) {
      List([&] { ReadEntry(); });
    }
    if (at_ < tokens_.size()) Expected("the end");
    return std::move(result_);
  }

  // The token that was not the expected one; or else the last that was read.
  SourceSpan Trouble() const {
    return tokens_[std::min(unexpected_.value_or(at_ - 1), tokens_.size() - 1)].span();
  }

 private:
  [[noreturn]] void Expected(std::string_view what) {
    unexpected_ = at_;
    Fail(Code::kInvalid, "DECLARE TABLE needs {} {}", what,
         at_ < tokens_.size() ? "where it has " + Quote(tokens_[at_].source) : "at its end");
  }

  bool At(Token::Kind kind) const { return at_ < tokens_.size() && tokens_[at_].kind == kind; }
  std::string Word(size_t ahead = 0) const {
    return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead].Word() : "";
  }

  bool Take(std::string_view word) {
    const bool found = Word() == word;
    at_ += found ? 1 : 0;
    return found;
  }

  void Need(std::string_view word) {
    if (!Take(word)) Expected(Quote(word));
  }

  std::string Name() {
    if (!At(Token::Kind::kWord) && !At(Token::Kind::kName)) Expected("a name");
    return tokens_[at_++].value;
  }

  std::string String() {
    if (!At(Token::Kind::kString) || tokens_[at_].value.empty()) Expected("some text in ' '");
    return tokens_[at_++].value;
  }

  size_t Number(size_t largest, size_t least = 1) {
    size_t number = 0;
    if (!At(Token::Kind::kNumber) || !absl::SimpleAtoi(tokens_[at_].value, &number) ||
        number < least || number > largest) {
      Expected(fmt::format("a number from {} to {}", least, largest));
    }
    ++at_;
    return number;
  }

  // After the opening bracket.
  void List(const std::function<void()>& read) {
    do {
      read();
    } while (Take(",") && Word() != ")");
    if (!Take(")")) Expected("',' or ')'");
  }

  // Each of these words may also be a column's name.
  void ReadEntry() {
    if (Word(1) == "(" && Take("rowkey")) return ReadKey();
    if (Among(Word(2), {"protobuf", "avro"}) && Take("format")) return ReadFormat();
    if (Word(1) == "marker" && Take("phoenix")) {
      Need("marker");
      result_.marker = ColumnName();
      return;
    }
    result_.columns.push_back(ReadItem(false));
  }

  std::string ColumnName() { return At(Token::Kind::kString) ? String() : Name(); }

  void ReadFormat() {
    using enum CellFormat::Source;
    CellFormat format{ColumnName()};
    if (std::ranges::count(result_.formats, format.column, &CellFormat::column) > 0) {
      Fail(Code::kInvalid, "column {} has two FORMATs", Quote(format.column));
    }
    if (!Take("avro") && Take("protobuf")) format.message = String();
    const size_t first = at_;
    if (Take("file")) {
      format.source = kFile;
    } else if (format.message && Take("descriptors")) {
      format.source = kDescriptors;
    } else if (!Take("schema")) {
      Expected("FILE 'path' or SCHEMA 'text'");
    }
    format.schema = String();
    const SourceSpan last = tokens_[at_ - 1].span();
    format.span = {tokens_[first].at, last.start + last.size - tokens_[first].at};
    if (Take("prefix")) format.prefix = String();
    result_.formats.push_back(std::move(format));
  }

  void ReadKey() {
    std::vector<Declared>& key = result_.key;
    if (!key.empty()) Fail(Code::kInvalid, "ROWKEY is declared twice");
    Need("(");
    if (Take("salt")) ReadSalt();
    List([&] {
      if (Word() == "salt") Fail(Code::kInvalid, "a SALT must come first in the row key");
      if (!key.empty() && key.back().width == 0 && key.back().until.empty() &&
          !key.back().IsOrderedBytes()) {
        Fail(Code::kInvalid, "{} needs WIDTH or UNTIL, since another part follows it",
             Quote(key.back().name));
      }
      if (key.size() == kMaxKeyParts) Expected(fmt::format("at most {} parts", kMaxKeyParts));
      key.push_back(ReadItem(true));
    });
    const std::optional<std::string> hashed = result_.salt_hash.value_or(SaltHash()).part;
    if (hashed && std::ranges::count(key, *hashed, &Declared::name) == 0) {
      Fail(Code::kInvalid, "the salt's HASH is OF {}, which is no part of the key", Quote(*hashed));
    }
  }

  void ReadSalt() {
    std::vector<std::string>& salts = result_.salts;
    if (Take("(")) {
      List([&] { salts.push_back(String()); });
      const auto other_size = [&](const std::string& it) { return it.size() != salts[0].size(); };
      if (std::ranges::any_of(salts, other_size) || salts.size() > kMaxBuckets) {
        Fail(Code::kInvalid, "a salt lists up to {} buckets, all of one size", kMaxBuckets);
      }
    } else {
      std::string_view digits;
      if (Take("text")) {
        digits = "0123456789";
      } else if (const bool upper = Take("upper"); Take("hex")) {
        digits = upper ? "0123456789ABCDEF" : "0123456789abcdef";
      } else if (upper || !Take("binary")) {
        Expected("BINARY, TEXT, HEX, UPPER HEX or a list of buckets");
      }
      Need("width");
      const size_t width = Number(8);
      Need("buckets");
      for (size_t i = 0, count = Number(kMaxBuckets); i < count; ++i) {
        salts.push_back(SaltOf(i, width, digits));
      }
    }
    if (Take("until")) result_.salt_until = String();
    if (Take("hash")) {
      if (!Among(Word(), {"phoenix", "java_bytes", "java_string", "crc32", "md5"})) {
        Expected("one of phoenix, java_bytes, java_string, crc32 and md5");
      }
      SaltHash hash{tokens_[at_++].Word()};
      if (Take("of")) hash.part = Name();
      result_.salt_hash = std::move(hash);
    }
    Need(",");
  }

  void ReadType(Declared& item) {
    item.binary = Take("binary");
    item.bytes = !item.binary && Word() == "bytes";
    item.type = item.bytes ? "text" : Word();
    if (item.binary && item.type.starts_with("phoenix_") && item.type.ends_with("_time")) {
      item.type.replace(item.type.size() - 4, 4, "date");  // Phoenix stores the two alike.
    }
    if (item.binary && functions::Find("to_" + item.type, std::array{pb::TEXT}) == nullptr) {
      Expected("a binary form such as long, int, double, phoenix_long or unsigned_int_le");
    }
    if (!item.binary && !Among(item.type, {"text", "integer", "decimal", "float", "boolean", "date",
                                           "timestamp", "timestamptz", "untyped"})) {
      Expected(
          "BINARY and a form, or for what is stored as text one of text, bytes, integer, decimal, "
          "float, boolean, date, timestamp, timestamptz and untyped,");
    }
    ++at_;
    if (item.binary || item.type != "decimal" || !Take("(")) return;
    item.precision = Number(Decimal::kMaxDigits);
    if (Take(",")) item.scale = Number(item.precision, 0);
    Need(")");
  }

  void ReadEpoch(Declared& item) {
    const bool whole =
        item.binary ? functions::FindIntegerForm(item.type) != nullptr : item.type == "integer";
    if (!whole) Fail(Code::kInvalid, "{} must be an integer to have an EPOCH", Quote(item.name));
    item.epoch_unit = Take("seconds") ? kSecond : 1000;
    if (item.epoch_unit != kSecond && !Take("milliseconds")) Expected("SECONDS or MILLISECONDS");
    item.reversed = Take("reversed");
  }

  Declared ReadItem(bool in_key) {
    Declared item{Name()};
    if (item.name == "rowkey" || !names_.insert(item.name).second) {
      Fail(Code::kInvalid, "the name {} is taken", Quote(item.name));
    }
    item.column = item.name;
    ReadType(item);
    for (;;) {
      if (Take("epoch")) {
        ReadEpoch(item);
      } else if ((item.type == "date" || item.type.starts_with("time")) && Take("format")) {
        item.format = String();
      } else if ((in_key || item.type == "phoenix_char") && Take("width")) {
        item.width = Number(INT16_MAX);
      } else if (in_key && Take("until")) {
        item.until = String();
      } else if (!in_key && Take("from")) {
        item.column = ColumnName();
      } else if (!in_key && Take("field")) {
        if (At(Token::Kind::kNumber) || item.binary) {
          item.phoenix_field = Number(INT32_MAX);
        } else {
          item.path = String();
        }
      } else if (Take("desc")) {
        item.descending = true;
      } else if (!Take("asc")) {
        break;
      }
    }
    if (const size_t natural = NaturalWidth(item); in_key && natural > 0) {
      if (item.width > 0 && item.width != natural) {
        Fail(Code::kInvalid, "the type of {} has the WIDTH {}", Quote(item.name), natural);
      }
      item.width = natural;
    }
    if (item.IsOrderedBytes() && !item.until.empty()) {
      Fail(Code::kInvalid, "{} tells its own size, so it takes no UNTIL", Quote(item.name));
    }
    return item;
  }

  std::vector<Token> tokens_;
  size_t at_ = 0;
  std::optional<size_t> unexpected_;
  Declaration result_;
  std::set<std::string> names_;
};

}  // namespace

bool Declared::EndsAtZero() const {
  return until == std::string(1, '\0') || (descending && until == "\xFF");
}

bool Declaration::MayHaveFraction(const std::string& name) const {
  const auto is_it = [&](const Declared& it) {
    return it.name == name && (it.type.ends_with("decimal") || it.type.ends_with("numeric"));
  };
  return std::ranges::any_of(key, is_it) || std::ranges::any_of(columns, is_it);
}

// Neither Phoenix nor `load` tells an empty part from NULL.
bool Declaration::EmptyPartIsNull() const {
  return std::ranges::any_of(key, [](const Declared& it) {
    return it.EndsAtZero() || (it.binary && it.type.starts_with("phoenix_"));
  });
}

std::string Declaration::KeyLayout(size_t parts) const {
  using Layout = functions::KeyPartLayout;
  std::string layout;
  if (!salts.empty()) Layout{salts[0].size(), salt_until}.AppendTo(layout);
  const bool empty_is_null = EmptyPartIsNull();
  for (const Declared& part : std::span(key).first(std::min(parts, key.size()))) {
    const int flags = (part.descending ? Layout::kDescending : 0) |
                      (part.EndsAtZero() ? Layout::kEndsAtZero : 0) |
                      (empty_is_null ? Layout::kEmptyIsNull : 0) |
                      (part.IsOrderedBytes() ? Layout::kOrderedBytes : 0);
    Layout{part.width, part.until, static_cast<uint8_t>(flags)}.AppendTo(layout);
  }
  return layout;
}

Int128 Declared::ReversedFrom() const {
  const auto* form = binary ? functions::FindIntegerForm(type) : nullptr;
  return form == nullptr ? INT64_MAX : form->half() - 1;
}

bool Declared::HasOrderedFormat() const {
  std::string letters;
  for (size_t at = 0; (at = format.find('%', at)) != std::string::npos; at += 2) {
    letters += format[at + 1];
  }
  return !letters.empty() && std::string_view("YmdHMS").starts_with(letters);
}

Declaration ParseDeclaration(std::string_view sql) {
  return sql.empty() ? Declaration() : DeclarationParser(sql).Run();
}

Declaration ParseTypedDeclaration(std::string_view sql) {
  DeclarationParser parser(sql);
  return Pointing([&] { return parser.Trouble(); }, [&] { return parser.Run(); });
}

std::string TextToSave(const std::vector<Token>& tokens) {
  std::string text(tokens[0].source);
  for (size_t i = 1; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    text.append(tokens[i - 1].source.end(), token.source.begin());
    if (token.HasTwoReadings() &&
        !Among(tokens[i - 1].Word(), {"format", "field", "schema", "file"})) {
      text += " X'" + absl::AsciiStrToUpper(absl::BytesToHexString(Unescape(token.value))) + "'";
    } else {
      text += token.source;
    }
  }
  return text;
}

}  // namespace harrow::sql
