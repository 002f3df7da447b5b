// The key ranges of a plan, against its filter run on each key.
#include <gtest/gtest.h>

#include "base/calendar.h"
#include "functions/integer_form.h"
#include "sql/planner.h"
#include "support/random.h"

namespace harrow::test {
namespace {

// A kind of part, with the bytes and the literal of its value number n.
struct PartKind {
  std::string type;
  std::function<std::string(int)> bytes;
  std::function<std::string(int)> literal;
  std::vector<std::string> subjects = {"{}"};
};

constexpr int kPartValues = 7;

std::vector<PartKind> PartKinds() {
  const auto form = [](const char* name, auto value) {
    return [=](int n) { return functions::FindIntegerForm(name)->Write(value(n)); };
  };
  const auto around_zero = [](int n) { return (n - 3) * 100; };
  const auto number = [=](int n) {
    return fmt::format("{}{}", around_zero(n), n == 5 ? ".5" : "");
  };
  const auto time = [](int n) { return 19'000 * kDay + n * 12 * kHour; };
  const auto moment = [=](int n) {
    return "TIMESTAMP '" + FormatTime(time(n) + (n == 5 ? 1 : 0)) + "'";
  };
  const auto word = [](int n) { return std::array{"", "a", "ab", "abc", "b", "b~", "\xFF"}.at(n); };
  const auto quoted = [=](int n) { return fmt::format("'{}'", word(n)); };
  const std::vector<std::string> of_time = {"{}", "CAST({} AS DATE)", "date_trunc('day', {})"};
  return {
      {"BINARY long", form("long", around_zero), number},
      {"BINARY phoenix_int", form("phoenix_int", around_zero), number},
      {"BINARY short_le", form("short_le", around_zero), number},
      {"BINARY unsigned_byte", form("unsigned_byte", [](int n) { return n * 50 % 256; }), number},
      {"integer UNTIL '|'", [=](int n) { return fmt::format("{}|", around_zero(n)); }, number},
      {"integer WIDTH 3", [](int n) { return fmt::format("{:03}", n * 50); }, number},
      {"text UNTIL '|'", [=](int n) { return fmt::format("{}|", word(n)); }, quoted},
      {"text UNTIL X'00'", [=](int n) { return std::string(word(n)) + '\0'; }, quoted},
      {"text WIDTH 2", [=](int n) { return (word(n) + std::string("ba")).substr(0, 2); }, quoted},
      {"date UNTIL '-'", [=](int n) { return FormatDate(time(n)) + "-"; }, moment, of_time},
      {"date FORMAT '%Y%m%d'", [=](int n) { return FormatTimeAs(time(n), "%Y%m%d"); }, moment,
       of_time},
      {"timestamp FORMAT '%Y%m%d%H'", [=](int n) { return FormatTimeAs(time(n), "%Y%m%d%H"); },
       moment, of_time},
      {"BINARY int EPOCH SECONDS", form("int", [=](int n) { return time(n) / kSecond; }), moment,
       of_time},
      {"BINARY long EPOCH MILLISECONDS REVERSED",
       form("long", [=](int n) { return INT64_MAX - time(n) / 1000; }), moment, of_time},
  };
}

std::string PartCondition(Random& random, const std::array<PartKind, 2>& parts, int depth) {
  if (depth > 0 && random.Below(4) > 0) {
    return fmt::format("{}({} {} {})", random.OneOf({"", "", "", "NOT "}),
                       PartCondition(random, parts, depth - 1), random.OneOf({"AND", "AND", "OR"}),
                       PartCondition(random, parts, depth - 1));
  }
  const int which = random.Below(2);
  const PartKind& part = parts.at(which);
  const std::string subject =
      fmt::format(fmt::runtime(part.subjects[random.Below(static_cast<int>(part.subjects.size()))]),
                  which == 0 ? "p" : "q");
  if (part.type.starts_with("text") && random.Below(5) == 0) {
    return subject + " LIKE " + random.OneOf({"'a%'", "'a_c'", "'%b'", "'b'", "'\xFF%'"});
  }
  return fmt::format(
      fmt::runtime(random.OneOf({"{0} = {1}", "{0} = {1}", "{0} < {1}", "{0} <= {1}", "{0} > {1}",
                                 "{0} >= {1}", "{0} IN ({1}, {2})", "{0} NOT IN ({1}, {2})"})),
      subject, part.literal(random.Below(kPartValues)), part.literal(random.Below(kPartValues)));
}

TEST(Pruning, KeepsEveryKeyThatPassesTheFilter) {
  Random random(1);
  const std::vector<PartKind> kinds = PartKinds();
  const auto kind = [&] { return kinds[random.Below(static_cast<int>(kinds.size()))]; };
  size_t failing = 0;
  size_t left_out = 0;
  for (int round = 0; round < 3000; ++round) {
    const std::array parts = {kind(), kind()};
    const bool salted = round % 2 == 0;
    TableInfo table{"t", {"d"}};
    table.assumed =
        fmt::format("DECLARE TABLE t (ROWKEY ({}p {}, q {}))",
                    salted ? "SALT BINARY WIDTH 1 BUCKETS 2, " : "", parts[0].type, parts[1].type);
    const std::string sql = "SELECT 1 FROM t WHERE " + PartCondition(random, parts, 2);
    const sql::Plan plan = sql::MakePlan(sql::Parse(sql), table);

    std::array inputs{Vector(pb::TEXT)};
    expr::Evaluator evaluator(plan.request.query().expressions(), inputs);
    for (int n = 0; n < kPartValues * kPartValues; ++n) {
      const std::string key = std::string(salted ? 1 : 0, static_cast<char>(random.Below(3))) +
                              parts[0].bytes(n / kPartValues) + parts[1].bytes(n % kPartValues) +
                              random.OneOf({"", "\xFF"});
      inputs[0].Set(0, key);
      const bool passes =
          !evaluator.Filter(plan.request.query().filter(), evaluator.Begin(1)).rows.empty();
      const bool read = !Intersect(plan.ranges, {KeyRange::Row(key)}).empty();
      ASSERT_TRUE(read || !passes) << *table.assumed << " " << sql << " " << n;
      failing += passes ? 0 : 1;
      left_out += read ? 0 : 1;
    }
  }
  EXPECT_GT(left_out, failing / 3);
}

}  // namespace
}  // namespace harrow::test
