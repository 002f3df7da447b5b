// HBase's OrderedBytes, which its types OrderedInt64, OrderedString and so on write. A value starts
// with a byte that tells its kind. A descending one has all its bytes inverted.
#include "functions/centimal.h"
#include "functions/each.h"
#include "functions/integer_form.h"
#include "functions/key_layout.h"

namespace harrow::functions {
namespace {

enum OrderedHeader : uint8_t {
  kOrderedNull = 0x05,
  kNegativeLarge = 0x08,  // Between each of these pairs, the header holds the exponent.
  kNegativeSmall = 0x14,
  kOrderedZero = 0x15,
  kPositiveSmall = 0x16,
  kPositiveLarge = 0x22,
  kOrderedFloat = 0x30,
  kOrderedDouble = 0x31,
  kOrderedText = 0x34,
  kBlobInSevens = 0x37,
  kBlobAsItIs = 0x38,
};

// The bytes of a value after its header. It reads zeros past their end.
struct OrderedReader {
  Text bytes;
  uint8_t mask;  // Inverts each byte, or not.
  size_t at = 1;

  uint8_t Next() { return at++ < bytes.size() ? bytes[at - 1] ^ mask : 0; }
};

// Reads a numeric other than zero. The reader's mask must be that of the whole value.
Maybe<Decimal> ReadCentimal(uint8_t header, OrderedReader& in) {
  const bool negative = header < kOrderedZero;
  const int band = std::abs(header - kOrderedZero) - 1;
  int64_t exponent = band - 1;
  if (band == 0 || band == kPositiveLarge - kPositiveSmall) {
    // A varint follows, inverted where a larger one means a lesser number. Exponents that take more
    // than its first byte are far beyond 38 digits.
    constexpr int kLongestInOneByte = 240;
    exponent = in.Next() ^ ((band == 0) != negative ? 0xFF : 0);
    if (exponent > kLongestInOneByte) in.at += exponent <= 248 ? 1 : exponent - 247;
    if (band == 0) exponent = -exponent;
  }
  // Each digit is doubled, and has one added unless it is the last.
  Centimal centimal;
  for (int doubled = 1; doubled % 2 == 1 && in.at <= in.bytes.size();) {
    doubled = in.Next() ^ (negative ? 0xFF : 0);
    centimal.Add(doubled / 2);
  }
  return centimal.Number(negative, exponent);
}

// `read` takes bytes that hold just one value, other than NULL.
template <class Read>
Function OrderedDecoder(Text form, Type gives, Read read) {
  return {fmt::format("to_{}", form),
          {kBytes},
          gives,
          Each([form, read](Call& call, Text bytes) -> std::invoke_result_t<Read, Text> {
            if (bytes.empty() || bytes == "\x05") return {};
            if (OrderedSize(bytes, false) == bytes.size()) {
              if (auto value = read(bytes)) return value;
            }
            return call.Bad(fmt::format("is not a value that to_{}() can read", form));
          })};
}

Function OrderedInteger(const IntegerForm& form) {
  return OrderedDecoder(form.name, kExact, [&form](Text bytes) -> Maybe<Decimal> {
    if (bytes[0] != form.header) return {};
    Int128 number = 0;
    for (const char byte : bytes.substr(1)) number = number << 8 | static_cast<uint8_t>(byte);
    return Decimal{number + form.least()};
  });
}

// The sign bit of a positive number is flipped, and every bit of a negative one.
template <class Real, class Bits, uint8_t kHeader>
Maybe<double> ReadOrderedReal(Text bytes) {
  constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  if (static_cast<uint8_t>(bytes[0]) != kHeader) return {};
  const auto bits = LoadBig<Bits>(bytes.data() + 1);
  return std::bit_cast<Real>((bits & kSign) != 0 ? bits ^ kSign : ~bits);
}

Maybe<Decimal> ReadOrderedNumeric(Text bytes) {
  if (bytes[0] == kOrderedZero) return Decimal();
  if (bytes[0] < kNegativeLarge || bytes[0] > kPositiveLarge) return {};
  OrderedReader in{bytes, 0};
  return ReadCentimal(bytes[0], in);
}

Maybe<Text> ReadOrderedText(Text bytes) {
  return bytes[0] == kOrderedText ? Maybe<Text>(bytes.substr(1, bytes.size() - 2)) : std::nullopt;
}

Maybe<std::string> ReadOrderedBlob(Text bytes) {
  if (bytes[0] == kBlobAsItIs) return std::string(bytes.substr(1));
  if (bytes[0] != kBlobInSevens) return {};
  std::string blob;
  uint32_t bits = 0;
  for (int held = 0; const char seven : bytes.substr(1)) {
    bits = bits << 7 | (seven & 0x7F);
    held += 7;
    if (held < 8) continue;
    held -= 8;
    blob += static_cast<char>(bits >> held);
  }
  return blob;
}

}  // namespace

size_t OrderedSize(Text bytes, bool descending) {
  OrderedReader in{bytes, static_cast<uint8_t>(descending ? 0xFF : 0), 0};
  const uint8_t header = in.Next();
  const auto* integer = std::ranges::find(kOrderedIntegerForms, header, &IntegerForm::header);
  if (integer != kOrderedIntegerForms.end()) {
    in.at += integer->width;
  } else if (header == kOrderedFloat || header == kOrderedDouble) {
    in.at += header == kOrderedFloat ? sizeof(float) : sizeof(double);
  } else if (header == kOrderedText || (header == kBlobAsItIs && descending)) {
    while (in.Next() != 0) {
    }
  } else if (header == kBlobInSevens) {
    while (in.Next() >= 0x80) {
    }
  } else if (header == kBlobAsItIs) {
    in.at = bytes.size();
  } else if (header >= kNegativeLarge && header <= kPositiveLarge) {
    if (header != kOrderedZero) ReadCentimal(header, in);
  } else if (Text("\x05\x07\x23\x26").find(static_cast<char>(header)) == Text::npos) {
    return Text::npos;  // It is not NULL, an infinity or NaN.
  }
  return in.at <= bytes.size() ? in.at : Text::npos;
}

std::vector<Function> OrderedDecoders() {
  std::vector<Function> all = {
      OrderedDecoder("ordered_float", kReal, ReadOrderedReal<float, uint32_t, kOrderedFloat>),
      OrderedDecoder("ordered_double", kReal, ReadOrderedReal<double, uint64_t, kOrderedDouble>),
      OrderedDecoder("ordered_numeric", kExact, ReadOrderedNumeric),
      OrderedDecoder("ordered_text", kText, ReadOrderedText),
      OrderedDecoder("ordered_blob", kText, ReadOrderedBlob),
  };
  std::ranges::transform(kOrderedIntegerForms, std::back_inserter(all), OrderedInteger);
  return all;
}

}  // namespace harrow::functions
