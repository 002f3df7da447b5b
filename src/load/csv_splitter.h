// Splits one record of delimited text into its fields.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace harrow::load {

// How a field that holds a separator, a quote or a line end is written.
enum class Quoting {
  kDoubled,    // "say ""hi""", as in RFC 4180.
  kBackslash,  // "say \"hi\"", as Spark writes it.
  kEscapes,    // No quotes, but \t, \n and \\, as in the text files of MySQL and PostgreSQL.
  kNone,       // Every byte is text, as for Hive and ImportTsv.
};

struct CsvDialect {
  char separator = ',';
  bool padded = false;  // Spaces before a field are dropped.
  Quoting quoting = Quoting::kDoubled;
};

inline constexpr size_t kMaxColumns = 10'000;

class CsvRecord {
 public:
  enum class Outcome { kWhole, kCutShort, kOpenQuote, kTextAfterQuote, kTooManyFields };

  struct Field {
    size_t start;
    size_t size;
    bool quoted;
    bool null_mark;  // It is \N.
  };

  // What the record says of the program that wrote it.
  struct Signs {
    bool doubled_quote = false;
    bool stray_backslash = false;  // One that a writer of this quoting would have escaped.
    bool escape = false;
  };

  // Takes the record at the front of the text. It is kCutShort if it reaches the end of the text,
  // unless that is `all` there is.
  Outcome Split(std::string_view text, bool all, const CsvDialect& dialect);

  // Of the text that was taken, without the line end.
  size_t size() const { return size_; }
  const std::vector<Field>& fields() const { return fields_; }
  std::string_view TextOf(const Field& field) const { return {&bytes_[field.start], field.size}; }
  std::vector<std::string> Texts() const;
  const Signs& signs() const { return signs_; }

  // Whether it has nothing but separators and spaces, as an empty row of a spreadsheet has.
  bool Blank() const;

 private:
  bool TakeQuoted(std::string_view& rest, Quoting quoting);
  void TakePlain(std::string_view& rest, const CsvDialect& dialect);

  size_t size_ = 0;
  std::string bytes_;
  std::vector<Field> fields_;
  Signs signs_;
};

}  // namespace harrow::load
