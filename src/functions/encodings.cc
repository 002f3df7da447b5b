#include "functions/encodings.h"

#include "base/calendar.h"
#include "base/escape.h"
#include "base/numeral.h"
#include "functions/advice.h"
#include "functions/function.h"
#include "functions/integer_form.h"
#include "functions/key_layout.h"

namespace harrow::functions {
namespace {

using Sample = std::span<const std::string>;

const Function& DecoderOf(std::string_view form) {
  return *Find(fmt::format("to_{}", form), std::array{pb::TEXT});
}

// Nothing if some value does not decode.
std::optional<std::vector<Value>> DecodeAll(std::string_view form, Sample sample, bool descending) {
  const Function& decoder = DecoderOf(form);
  Vector in(pb::TEXT);
  Vector out(EngineType(decoder.gives));
  Arena text;
  bool refused = false;
  const std::function refuse = [&](uint16_t, std::string_view) { refused = true; };
  std::vector<Value> values;
  for (const std::string& stored : sample) {
    const std::string bytes = descending ? Inverted(stored) : stored;
    in.Set(0, bytes);
    const std::array<const Vector*, 1> arguments = {&in};
    Call call{arguments, FirstRows(1), out, text, refuse};
    decoder.kernel(call);
    if (refused) return {};
    if (out.valid()[0]) values.push_back(Own(out.Get(0)));
  }
  return values.empty() ? std::nullopt : std::optional(values);
}

double RealOf(const Value& value) {
  const auto* exact = std::get_if<Decimal>(&value);
  const auto* real = std::get_if<double>(&value);
  return exact != nullptr ? exact->ToDouble() : (real != nullptr ? *real : 0);
}

bool MostlyNegative(const Reading& reading) {
  const auto negative = [](const Value& it) { return RealOf(it) < 0; };
  return 2 * std::ranges::count_if(reading.values, negative) > std::ssize(reading.values);
}

double LargestSize(const Reading& reading) {
  double largest = 0;
  for (const Value& value : reading.values) largest = std::max(largest, std::abs(RealOf(value)));
  return largest;
}

// How many of its floating-point values have as few digits as people type.
int64_t CountTidy(const Reading& reading) {
  const bool single = reading.form.ends_with("float");
  return std::ranges::count_if(reading.values, [&](const Value& it) {
    const std::string text =
        single ? fmt::format("{}", static_cast<float>(RealOf(it))) : ValueToText(View(it));
    return Numeral::Scan(text).value_or(Numeral()).Significant().size() <= (single ? 6 : 13);
  });
}

bool IsEveryday(std::string_view form, const Value& value) {
  if (form.starts_with("ordered_")) {
    const auto* text = std::get_if<std::string>(&value);
    return form != "ordered_text" || LooksLikeText(*text);
  }
  const double size = std::abs(RealOf(value));
  if (const IntegerForm* integer = FindIntegerForm(form)) {
    constexpr std::array kBitsByWidth = {0, 6, 13, 0, 26, 0, 0, 0, 53};
    const Int128 number = std::get<Decimal>(value).units;
    return size < std::ldexp(1, kBitsByWidth.at(integer->width)) ||
           (form == "long" && LooksLikeEpoch(INT64_MAX - number, 1000)) ||
           (form == "int" && number > 1'400'000'000 && number < 2'000'000'000);  // Seconds.
  }
  if (form.ends_with("timestamp")) return size < 5e15;  // Within about 150 years of 1970.
  return size == 0 || (size > 1e-9 && size < (form.ends_with("decimal") ? 1e30 : 1e15));
}

// Decides what is likely from how each reading compares with the others.
class Judge {
 public:
  Judge(std::vector<Reading>& readings, Sample sample, SampleContext context)
      : readings_(readings), sample_(sample), context_(context) {}

  void Run() {
    for (Reading& it : readings_) it.likely = IsPlausible(it);
    for (const bool descending : {false, true}) {
      for (const char* real : {"double", "float"}) WeighReals(real, descending);
    }
    for (const char* form : {"long", "int", "short"}) WeighByteOrders(form);
    Prefer("double", {"long_le"}, true);
    Prefer("float", {"int_le"}, true);
    // Few bytes spell one of these by chance, while any two spell a short.
    Prefer("phoenix_decimal", {"short", "phoenix_short"}, context_.phoenix);
    Prefer("boolean", {"byte"}, std::ranges::count(sample_, "\xFF") > 0);
    Prefer("phoenix_boolean", {"byte"}, context_.phoenix);
    Prefer("long", {"phoenix_long"},
           !context_.phoenix);  // Both are likely only for a reversed time.
    for (const char* form : {"ordered_byte", "ordered_short", "ordered_int", "ordered_long"}) {
      Prefer(form, {"short", "bigdecimal"}, true);
    }
  }

 private:
  Reading* Likely(std::string_view form, bool descending = false) {
    const auto found = std::ranges::find_if(readings_, [&](const Reading& it) {
      return it.form == form && it.descending == descending && it.likely;
    });
    return found == readings_.end() ? nullptr : &*found;
  }

  bool IsPlausible(const Reading& it) const {
    if (!std::ranges::all_of(it.values, std::bind_front(IsEveryday, it.form))) return false;
    if (it.form.starts_with("ordered_")) return !context_.phoenix;
    const bool of_phoenix = it.form.starts_with("phoenix_");
    // Inverting an integer negates it, and keys are seldom negative.
    if (it.descending) return !MostlyNegative(it);
    if (it.form == "phoenix_boolean") return context_.phoenix;
    if (it.form == "boolean") {
      return !context_.phoenix && std::ranges::all_of(sample_, [](const std::string& byte) {
        return byte[0] == 0 || byte == "\xFF";
      });
    }
    if (it.form == "bigdecimal" && !std::ranges::all_of(sample_, LooksLikeBigDecimal)) return false;
    if (!context_.phoenix || of_phoenix) return true;
    // Phoenix writes Java's numbers only for its UNSIGNED types.
    return !it.form.ends_with("_le") && it.form != "bigdecimal" &&
           std::ranges::none_of(it.values,
                                [](const Value& value) { return std::signbit(RealOf(value)); });
  }

  // Phoenix's reading of a number is about Java's with the other sign, so only digits and the
  // marker can tell them apart.
  void WeighReals(const std::string& form, bool descending) {
    Reading* java = Likely(form, descending);
    Reading* phoenix = Likely("phoenix_" + form, descending);
    if (java != nullptr && phoenix != nullptr) {
      const int64_t lead = CountTidy(*phoenix) - CountTidy(*java);
      if (context_.phoenix) {
        java->likely = lead <= 0;
        phoenix->likely = lead >= 0;
      } else {
        phoenix->likely = lead > 0 || (lead == 0 && MostlyNegative(*java));
      }
    }
    if (phoenix != nullptr && java == nullptr && !context_.phoenix) {
      phoenix->likely =
          LargestSize(*phoenix) < 1e9 && CountTidy(*phoenix) == std::ssize(phoenix->values);
    }
    // Large integers pass for floats that have many digits.
    for (Reading& integer : readings_) {
      const Reading* real = integer.form == "int" ? java : phoenix;
      if (form == "float" && (integer.form == "int" || integer.form == "phoenix_int") &&
          integer.descending == descending && real != nullptr && real->likely &&
          4 * CountTidy(*real) < 3 * std::ssize(real->values)) {
        integer.likely = true;
      }
    }
  }

  // Few programs write the low byte first, so that needs the smaller values to count.
  void WeighByteOrders(const std::string& form) {
    const Reading* big = Likely(form);
    Reading* little = Likely(form + "_le");
    if (big != nullptr && little != nullptr) {
      little->likely = LargestSize(*little) < LargestSize(*big);
    }
  }

  void Prefer(std::string_view form, std::initializer_list<std::string_view> others, bool when) {
    for (const std::string_view other : others) {
      for (const bool descending : {false, true}) {
        Reading* loser = Likely(other, descending);
        if (when && loser != nullptr && Likely(form) != nullptr) loser->likely = false;
      }
    }
  }

  std::vector<Reading>& readings_;
  Sample sample_;
  SampleContext context_;
};

}  // namespace

std::string Reading::Type() const { return "BINARY " + form + (descending ? " DESC" : ""); }

std::string Reading::Describe() const {
  const auto* text = std::get_if<std::string>(&values[0]);
  const std::string example =
      DecoderOf(form).gives == kInstant
          ? FormatTime(static_cast<int64_t>(std::get<Decimal>(values[0]).units))
      : text != nullptr ? Quote(*text)
                        : ValueToText(View(values[0]));
  return fmt::format("{}{} (giving {})", form, descending ? " DESC" : "", example);
}

std::vector<Reading> ReadSample(Sample sample, SampleContext context) {
  static constexpr std::array kForms = {"long",
                                        "int",
                                        "short",
                                        "byte",
                                        "double",
                                        "float",
                                        "boolean",
                                        "bigdecimal",
                                        "phoenix_long",
                                        "phoenix_int",
                                        "phoenix_short",
                                        "phoenix_byte",
                                        "phoenix_double",
                                        "phoenix_float",
                                        "phoenix_decimal",
                                        "phoenix_timestamp",
                                        "phoenix_unsigned_timestamp",
                                        "phoenix_boolean",
                                        "long_le",
                                        "int_le",
                                        "short_le",
                                        "ordered_long",
                                        "ordered_int",
                                        "ordered_short",
                                        "ordered_byte",
                                        "ordered_double",
                                        "ordered_float",
                                        "ordered_numeric",
                                        "ordered_text",
                                        "ordered_blob"};
  std::vector<Reading> readings;
  for (const std::string_view form : kForms) {
    // Phoenix inverts only parts of a key. Its UNSIGNED ones are stored as Java's numbers.
    const bool invertible =
        form.starts_with("ordered_") ||
        (context.in_key &&
         (form.starts_with("phoenix_") || (context.phoenix && (form == "long" || form == "int"))));
    for (const bool descending : {false, true}) {
      // This one reads any bytes that start with the digit 8.
      if ((descending && !invertible) || (form == "ordered_blob" && sample[0].starts_with('8'))) {
        continue;
      }
      if (auto values = DecodeAll(form, sample, descending)) {
        readings.push_back({std::string(form), descending, false, std::move(*values)});
      }
    }
  }
  Judge(readings, sample, context).Run();
  std::ranges::stable_partition(readings, &Reading::likely);
  return readings;
}

bool ReadAlike(std::string_view form, std::string_view other, Sample sample, bool descending) {
  const auto first = DecodeAll(form, sample, descending);
  const auto second = DecodeAll(other, sample, descending);
  const double unit =
      DecoderOf(other).gives == kInstant && DecoderOf(form).gives != kInstant ? 1000 : 1;
  return first && second &&
         std::ranges::equal(*first, *second, [&](const Value& a, const Value& b) {
           return a == b || RealOf(a) * unit == RealOf(b);
         });
}

bool IsPhoenixMarker(std::string_view qualifier, std::string_view value) {
  // With encoded names it is the number 0, which for most widths is written as an int.
  const bool zero = (qualifier.size() == 4 && LoadBig<int32_t>(qualifier.data()) == 0);
  return (qualifier == "_0" && value.size() <= 1) || (zero && (value == "x" || value == "\x01"));
}

bool LooksLikeEpoch(Int128 number, int per_second) {
  return number / per_second > 946'684'800 && number / per_second < 2'208'988'800;
}

}  // namespace harrow::functions
