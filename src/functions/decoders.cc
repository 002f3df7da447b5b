// Reading values from the bytes of cells and keys. No bytes at all give NULL.
#include "base/calendar.h"
#include "base/escape.h"
#include "functions/each.h"
#include "functions/integer_form.h"
#include "functions/short_number.h"

namespace harrow::functions {
namespace {

template <class T>
Maybe<T> OrBad(Call& call, Text text, const Maybe<T>& parsed, Text problem) {
  return parsed || text.empty() ? parsed : call.Bad(problem);
}

template <size_t kWidth>
using Word = std::tuple_element_t<std::countr_zero(kWidth),
                                  std::tuple<uint8_t, uint16_t, uint32_t, uint64_t>>;

template <size_t kWidth, bool kLittleEndian>
Word<kWidth> LoadWord(Text bytes) {
  const auto word = LoadNative<Word<kWidth>>(bytes.data());
  return kLittleEndian ? word : SwapBytes(word);
}

template <size_t kAt>
Function IntegerDecoder() {
  static constexpr IntegerForm kForm = kIntegerForms[kAt];
  using Number = std::conditional_t<(kForm.greatest() > INT64_MAX), Decimal, int64_t>;
  using Units = std::conditional_t<std::is_same_v<Number, Decimal>, Int128, int64_t>;
  return {fmt::format("to_{}", kForm.name),
          {kBytes},
          kExact,
          Each([](Call& call, Text bytes) -> Maybe<Number> {
            if (bytes.size() != kForm.width) return WrongSize(call, bytes, kForm.name);
            const auto word = LoadWord<kForm.width, kForm.little_endian>(bytes);
            if (kForm.sign != IntegerForm::Sign::kTwosComplement) {
              return Number{static_cast<Units>(kForm.least() + word)};
            }
            return Number{static_cast<std::make_signed_t<decltype(word)>>(word)};
          })};
}

template <size_t... kAt>
std::vector<Function> IntegerDecoders(std::index_sequence<kAt...>) {
  return {IntegerDecoder<kAt>()...};
}

template <class Real, bool kLittleEndian>
Function RealDecoder(Text form) {
  return {fmt::format("to_{}", form),
          {kBytes},
          kReal,
          Each([form](Call& call, Text bytes) -> Maybe<double> {
            if (bytes.size() != sizeof(Real)) return WrongSize(call, bytes, form);
            return std::bit_cast<Real>(LoadWord<sizeof(Real), kLittleEndian>(bytes));
          })};
}

Maybe<bool> ReadBoolean(Call& call, Text bytes) {
  if (bytes.size() != 1) return WrongSize(call, bytes, "boolean");
  return bytes[0] != 0;
}

// An i32 scale, then the units in two's complement.
Maybe<Decimal> ReadBigDecimal(Call& call, Text bytes) {
  if (bytes.size() <= 4 || bytes.size() > 4 + sizeof(Int128)) {
    return WrongSize(call, bytes, "bigdecimal");
  }
  Int128 units = bytes[4] < 0 ? -1 : 0;
  for (const char byte : bytes.substr(4)) units = units * 256 + static_cast<uint8_t>(byte);
  return OrBad(call, bytes, Decimal::Scaled(units, LoadBig<int32_t>(bytes.data())),
               "is not a BigDecimal of up to 38 digits");
}

Maybe<Decimal> ParseExact(Call& call, Text text) {
  const Maybe<Decimal> number = Decimal::Parse(text);
  if (number || text.empty()) return number;
  return call.Bad(ParseDouble(text) ? "is not an exact number of up to 38 digits"
                                    : "is not a number");
}

// Reads short numbers that share a scale, as most columns hold. Returns false on meeting any other.
bool ParseNarrow(Call& call, int max_scale) {
  const Text* texts = call.arguments[0]->values<Text>();
  const bool* has_text = call.arguments[0]->valid();
  const auto [units, has_number] = call.out.WriteNarrow();
  Bounds bounds;
  int scale = -2;  // No number has that.
  for (const uint16_t row : call.rows) {
    has_number[row] = has_text[row];
    if (!has_text[row]) continue;
    const ShortNumber number = ParseShortNumber(texts[row]);
    if (number.scale != scale) [[unlikely]] {
      if (scale >= 0 || number.scale < 0 || number.scale > max_scale) return false;
      scale = number.scale;
    }
    bounds.Add(units[row] = number.units);
  }
  call.out.SetScale(std::max(scale, 0), bounds);
  return true;
}

// `parse` reads what the quick parser cannot.
Kernel ShortNumbersOr(int max_scale, Maybe<Decimal> (*parse)(Call&, Text)) {
  const Kernel wide = Each([=](Call& call, Text text) {
    const ShortNumber number = ParseShortNumber(text);
    const bool read = number.scale >= 0 && number.scale <= max_scale;
    return read ? Decimal{number.units, number.scale} : parse(call, text);
  });
  return [=](Call& call) {
    if (!ParseNarrow(call, max_scale)) wide(call);
  };
}

Maybe<Decimal> ParseInteger(Call& call, Text text) {
  const Maybe<Decimal> number = ParseExact(call, text);
  return number && number->scale != 0 ? call.Bad("is not an integer") : number;
}

Maybe<bool> ParseBoolean(Call& call, Text text) {
  return OrBad(call, text, ParseTruth(text), "is not true or false");
}

Maybe<int64_t> ReadDate(Call& call, Text text) {
  const Maybe<int64_t> day = ParseDate(text);
  return day ? day : OrBad(call, text, day, "is not a date of the form YYYY-MM-DD");
}

// The cell of a declared decimal(digits, places). Unlike a CAST, it rounds nothing.
Maybe<Decimal> FitDeclared(Call& call, Decimal number, int64_t digits, int64_t places) {
  if (number.Normalized().scale <= places && number.WholeDigits() <= digits - places) {
    return number.Rounded(places);
  }
  return call.Bad(fmt::format("does not fit decimal({}, {})", digits, places));
}

// Hadoop's, which Bytes.vintToBytes writes too.
Maybe<Decimal> ReadVLong(Call& call, Text bytes) {
  if (bytes.empty()) return {};
  const auto first = static_cast<int8_t>(bytes[0]);
  const int following = first >= -112 ? 0 : (first < -120 ? -120 : -112) - first;
  if (std::ssize(bytes) != 1 + following) return WrongSize(call, bytes, "vlong");
  return Decimal{ByteReader(bytes).VLong()};
}

// The format has been checked if it is a constant, but a column may hold one too.
struct ParseWithFormat {
  std::string checked = "%F";

  Maybe<int64_t> operator()(Call& call, Text text, Text format) {
    if (format != checked) CheckTimeFormat(checked = format, FormatUse::kParse);
    const Maybe<int64_t> time = ParseTimeAs(text, format);
    return time ? time : OrBad(call, text, time, "does not have the form " + Quote(format));
  }
};

}  // namespace

[[gnu::noinline]] std::nullopt_t WrongSize(Call& call, Text bytes, Text form) {
  if (bytes.empty()) return std::nullopt;
  return call.Bad(fmt::format("is {} bytes long, which to_{}() cannot read", bytes.size(), form));
}

std::vector<Function> Decoders() {
  std::vector<Function> all = IntegerDecoders(std::make_index_sequence<kIntegerForms.size()>());
  all.insert(all.end(), {
                            RealDecoder<double, false>("double"),
                            RealDecoder<float, false>("float"),
                            RealDecoder<double, true>("double_le"),
                            RealDecoder<float, true>("float_le"),
                            {"to_boolean", {kBytes}, kBoolean, Each(ReadBoolean)},
                            {"to_bigdecimal", {kBytes}, kExact, Each(ReadBigDecimal)},
                            {"_exact", {kText}, kExact, ShortNumbersOr(INT32_MAX, ParseExact)},
                            {"_integer", {kText}, kExact, ShortNumbersOr(0, ParseInteger)},
                            {"_real", {kText}, kReal, Each([](Call& call, Text text) {
                               return OrBad(call, text, ParseDouble(text), "is not a number");
                             })},
                            {"_boolean", {kText}, kBoolean, Each(ParseBoolean)},
                            {"_date", {kText}, kDate, Each(ReadDate)},
                            {"_declared", {kExact, kExact, kExact}, kExact, Each(FitDeclared)},
                            {"_time", {kText}, kClock, Each([](Call& call, Text text) {
                               return OrBad(call, text, ParseTime(text),
                                            "is not a time of the form YYYY-MM-DD HH:MM:SS");
                             })},
                            {"strptime", {kText, kText}, kClock, Each(ParseWithFormat())},
                            {"to_vlong", {kBytes}, kExact, Each(ReadVLong)},
                        });
  return all;
}

}  // namespace harrow::functions
