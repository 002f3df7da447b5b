#include <gtest/gtest.h>

#include <boost/multiprecision/cpp_int.hpp>

#include "base/decimal.h"
#include "base/error.h"
#include "functions/function.h"
#include "functions/short_number.h"
#include "support/random.h"

namespace harrow::test {
namespace {

using Big = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<512, 512>>;

// In units of 10^-40.
Big Exactly(const Decimal& number) {
  Big units = number.units;
  for (int scale = number.scale; scale < 40; ++scale) units *= 10;
  return units;
}

TEST(Decimal, AgreesWithBigIntegers) {
  Random random(1);
  const auto number = [&] {
    const std::string text = random.OneOf({"-", ""}) + random.Text(9, "0123456789") + "0." +
                             random.Text(9, "0123456789");
    return Decimal::Parse(text).value();
  };
  for (int i = 0; i < 5000; ++i) {
    const Decimal a = number();
    const Decimal b = number();
    ASSERT_EQ(Exactly(a + b), Exactly(a) + Exactly(b));
    ASSERT_EQ(Exactly(a - b), Exactly(a) - Exactly(b));
    ASSERT_EQ(Exactly(a * b) * Exactly({1}), Exactly(a) * Exactly(b));
    ASSERT_EQ(a < b, Exactly(a) < Exactly(b));
    ASSERT_EQ(Decimal::Parse(a.ToString()), a);
    ASSERT_EQ(a.ToDouble(), std::stod(a.ToString()));
    if (b.units != 0) {
      ASSERT_EQ(Exactly(a % b), Exactly(a) % Exactly(b));
    }
  }
}

TEST(Decimal, FailsRatherThanWrapOrRound) {
  const Decimal largest = Decimal::Parse(std::string(38, '9')).value();
  EXPECT_THROW(largest + largest, Error);
  EXPECT_THROW(largest * Decimal{2}, Error);
  EXPECT_THROW((largest + Decimal{1, 1}), Error);
  EXPECT_TRUE((largest > Decimal{1, 38}));
  EXPECT_FALSE(Decimal::Parse(std::string(39, '9')));
}

TEST(Decimal, ParsesStrictly) {
  for (const char* text : {"", "-", ".", " 1", "1 ", "1,5", "1e", "1.2.3", "0x10", "--1", "NaN"}) {
    EXPECT_FALSE(Decimal::Parse(text)) << text;
  }
  EXPECT_EQ(Decimal::Parse("+1.5e2"), Decimal{150});
}

// Up to 16 digits are read eight at a time, by code that Decimal::Parse does not share.
TEST(Decode, ShortNumbersAgreeWithTheGeneralParser) {
  Random random(2);
  Vector text(pb::TEXT);
  Vector number(pb::DECIMAL);
  const std::array<const Vector*, 1> arguments{&text};
  const functions::Function& exact = *functions::Find("_exact", std::array{pb::TEXT});
  Arena arena;
  int quick = 0;
  for (int i = 0; i < 200'000; ++i) {
    std::string value = random.OneOf({"", "", "-"}) + random.Text(18, "0123456789");
    for (int others = random.Below(3); others > 0 || value.empty(); --others) {
      value.insert(random.Below(static_cast<int>(value.size()) + 1), 1,
                   random.OneOf({'.', '.', '.', '/', ':', '-', '\0', '\xB0', '\xAE'}));
    }
    text.Set(0, std::string_view(value));
    bool refused = false;
    const std::function refuse = [&](uint16_t, std::string_view) { refused = true; };
    functions::Call call{arguments, FirstRows(1), number, arena, refuse};
    exact.kernel(call);
    const std::optional<Decimal> expected = Decimal::Parse(value);
    ASSERT_EQ(refused ? "" : ValueToText(number.Get(0)), expected ? expected->ToString() : "")
        << value;
    quick += functions::ParseShortNumber(value).scale >= 0 ? 1 : 0;
  }
  EXPECT_GT(quick, 50'000);
}

}  // namespace
}  // namespace harrow::test
