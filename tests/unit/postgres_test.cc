#include <gtest/gtest.h>

#include <random>

#include "postgres/numeric.h"

namespace harrow::postgres {
namespace {

TEST(PostgresNumeric, HasTheDocumentedForm) {
  std::string bytes;
  AppendNumeric(bytes, {-1'234'567, 2});
  EXPECT_EQ(bytes, std::string("\0\3\0\1\x40\0\0\2\0\1\x09\x29\x1A\x2C", 14));  // 1, 2345, 6700.
}

TEST(PostgresNumeric, AnyDecimalComesBackWithItsScale) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const int digits = static_cast<int>(random() % (Decimal::kMaxDigits + 1));
    const int zeros = static_cast<int>(random() % (Decimal::kMaxDigits - digits + 1));
    const Int128 units =
        (Int128{random() >> 1} << 64 | random()) % PowerOfTen(digits) * PowerOfTen(zeros);
    const Decimal number{i % 2 == 0 ? units : -units,
                         static_cast<int>(random() % (Decimal::kMaxDigits + 1))};
    std::string bytes;
    AppendNumeric(bytes, number);
    ASSERT_EQ(Decimal::Parse(NumericText(bytes)).value().ToString(), number.ToString());
  }
}

}  // namespace
}  // namespace harrow::postgres
