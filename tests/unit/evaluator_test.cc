#include "expr/evaluator.h"

#include <absl/strings/ascii.h>
#include <gtest/gtest.h>

#include "base/calendar.h"
#include "sql/planner.h"
#include "support/vectors.h"

namespace harrow::test {
namespace {

// Evaluates a statement whose columns are k and v, in that order, a batch at a time.
class Evaluation {
 public:
  explicit Evaluation(std::string_view sql)
      : query_(sql::MakePlan(sql::Parse(sql), {"t", {"d"}}).request.query()) {}

  // For each row that passes the filter, its first output.
  std::map<size_t, std::string> Run(const Row& k, const Row& v) {
    for (size_t row = 0; row < k.size(); ++row) {
      inputs_[1].Set(row, View(k[row]));
      inputs_[2].Set(row, View(v[row]));
    }
    const expr::Selection passed = evaluator_.Filter(query_.filter(), evaluator_.Begin(k.size()));
    const Vector& output = evaluator_.Evaluate(query_.outputs(0), passed);
    gave_dictionary = output.dictionary() != nullptr;
    gave_narrow = output.narrow() != nullptr;
    std::map<size_t, std::string> results;
    for (const uint16_t row : passed.rows) results[row] = ValueToText(output.Get(row));
    return results;
  }

  bool gave_dictionary = false;
  bool gave_narrow = false;

 private:
  pb::Query query_;
  std::array<Vector, 3> inputs_{Vector(pb::TEXT), Vector(pb::TEXT), Vector(pb::TEXT)};
  expr::Evaluator evaluator_{query_.expressions(), inputs_, &query_};
};

TEST(Evaluator, ADictionaryGivesWhatEachRowWouldUntilItsValuesAreTooMany) {
  Random random(1);
  Evaluation evaluation("SELECT upper(k) FROM t WHERE k LIKE '%a%' OR v = 'x' GROUP BY 1");
  for (int round = 0; round < 20; ++round) {
    const bool few = round < 10;
    Row k(kBatchRows);
    Row v(kBatchRows);
    std::map<size_t, std::string> wanted;
    for (size_t row = 0; row < k.size(); ++row) {
      const std::string text = random.Text(few ? 3 : 12, "abc");
      const bool null = random.Below(9) == 0;
      if (!null) k[row] = text;
      v[row] = random.Text(1, "xy");
      if ((null || text.find('a') == std::string::npos) && v[row] != Value("x")) continue;
      wanted[row] = null ? "NULL" : absl::AsciiStrToUpper(text);
    }
    ASSERT_EQ(evaluation.Run(k, v), wanted);
    if (few || round > 12) {
      EXPECT_EQ(evaluation.gave_dictionary, few);
    }
  }
}

TEST(Evaluator, AConditionProtectsWhatFollowsItFromTheOtherEntriesOfADictionary) {
  Random random(2);
  Evaluation evaluation("SELECT lower(v) * 2 FROM t WHERE k = 'n' AND lower(v) > 1 GROUP BY 1");
  for (int round = 0; round < 10; ++round) {
    Row k;
    Row v;
    std::map<size_t, std::string> wanted;
    for (size_t row = 0; row < kBatchRows; ++row) {
      const int number = random.Below(6) - 1;
      k.emplace_back(number < 0 ? "word" : "n");
      v.emplace_back(number < 0 ? "none" : std::to_string(number));
      if (number > 1) wanted[row] = std::to_string(2 * number);
    }
    ASSERT_EQ(evaluation.Run(k, v), wanted);
    if (round < 9) continue;
    k.assign(kBatchRows, "n");
    EXPECT_THROW(evaluation.Run(k, v), Error);
  }
}

TEST(Evaluator, NumbersStayNarrowOnlyWhileTheyShareAScaleAndCannotOverflow) {
  Evaluation evaluation("SELECT k * v + 1 FROM t WHERE k IS NOT NULL GROUP BY 1");
  using Results = std::map<size_t, std::string>;
  EXPECT_EQ(evaluation.Run({"1.50", "2.25", Null{}}, {"2", "-4", "x"}),
            (Results{{0, "4.00"}, {1, "-8.00"}}));
  EXPECT_TRUE(evaluation.gave_narrow);
  EXPECT_EQ(evaluation.Run({"1.50", "1.5"}, {"2", "2"}), (Results{{0, "4.00"}, {1, "4.0"}}));
  EXPECT_FALSE(evaluation.gave_narrow);
  EXPECT_EQ(evaluation.Run({"4294967296"}, {"4294967296"}), (Results{{0, "18446744073709551617"}}));
  EXPECT_FALSE(evaluation.gave_narrow);
}

TEST(Dates, EveryDayReadsAsTheStandardCalendarHasIt) {
  for (const int year : {1, 100, 400, 1899, 1900, 1969, 1970, 2000, 2023, 2024, 9999}) {
    for (unsigned month = 0; month <= 13; ++month) {
      for (unsigned day = 0; day <= 32; ++day) {
        const auto date =
            std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
        std::optional<int64_t> wanted;
        if (date.ok()) wanted = std::chrono::sys_days(date).time_since_epoch().count() * kDay;
        EXPECT_EQ(ParseDate(fmt::format("{:04}-{:02}-{:02}", year, month, day)), wanted);
      }
    }
  }
  for (const char* text :
       {"2024-1-05", "2024/01/05", "2024-01-0:", "2024-01-05 ", "+024-01-05", ""}) {
    EXPECT_EQ(ParseDate(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace harrow::test
