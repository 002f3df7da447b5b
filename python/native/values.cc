#include "native/values.h"

#include <datetime.h>

#include "base/utf8.h"

namespace harrow::python {
namespace {

using ColumnType = ResultColumn::Type;

nb::object Checked(PyObject* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

nb::object NumberOf(const Decimal& number) {
  static const nb::handle kDecimal =
      nb::object(nb::module_::import_("decimal").attr("Decimal")).release();
  if (number.scale > 0) return kDecimal(number.ToString());
  const auto small = static_cast<int64_t>(number.units);
  return small == number.units ? nb::int_(small)
                               : Checked(PyLong_FromString(number.ToString().c_str(), nullptr, 10));
}

nb::object TimeOf(ColumnType type, int64_t time) {
  if (PyDateTimeAPI == nullptr) PyDateTime_IMPORT;
  const std::chrono::year_month_day date = DayOf(time);
  const int year{date.year()};
  const auto month = static_cast<int>(unsigned{date.month()});
  const auto day = static_cast<int>(unsigned{date.day()});
  if (type == ColumnType::kDate) return Checked(PyDate_FromDate(year, month, day));
  const int64_t in_day = time - StartOf(date);
  const auto part = [&](int64_t unit, int64_t count) {
    return static_cast<int>(in_day / unit % count);
  };
  return Checked(PyDateTimeAPI->DateTime_FromDateAndTime(
      year, month, day, part(kHour, 24), part(kMinute, 60), part(kSecond, 60), part(1, kSecond),
      type == ColumnType::kTimestampTz ? PyDateTime_TimeZone_UTC : Py_None,
      PyDateTimeAPI->DateTimeType));
}

}  // namespace

nb::object ObjectOf(const ValueView& value) {
  if (const auto* truth = std::get_if<bool>(&value)) return nb::bool_(*truth);
  if (const auto* real = std::get_if<double>(&value)) return nb::float_(*real);
  if (const auto* number = std::get_if<Decimal>(&value)) return NumberOf(*number);
  const auto* text = std::get_if<std::string_view>(&value);
  if (text == nullptr) return nb::none();
  return IsUtf8(*text) ? nb::object(nb::str(text->data(), text->size())) : BytesOf(*text);
}

nb::object ObjectOf(const print::Document& document) {
  using Kind = print::Document::Kind;
  if (document.kind == Kind::kScalar) return ObjectOf(View(document.scalar));
  nb::list items;
  for (const print::Document& item : document.items) items.append(ObjectOf(item));
  if (document.kind == Kind::kList) return items;
  nb::dict entries;
  for (size_t i = 0; i < document.keys.size(); ++i) {
    const nb::object key = ObjectOf(document.keys[i]);
    // A key must be hashable.
    const bool nested = document.keys[i].kind != Kind::kScalar;
    entries[nested ? nb::tuple(nb::isinstance<nb::dict>(key) ? key.attr("values")() : key) : key] =
        items[i];
  }
  return entries;
}

nb::list ListOf(const arrow::BatchView& batch, size_t column) {
  const ColumnType type = batch.columns().at(column).type;
  const bool dated = type == ColumnType::kDate || type == ColumnType::kTimestamp ||
                     type == ColumnType::kTimestampTz;
  nb::list values;
  for (size_t row = 0; row < batch.size(); ++row) {
    const ValueView value = batch.At(column, row);
    if (std::holds_alternative<Null>(value)) {
      values.append(nb::none());
    } else if (dated) {
      values.append(TimeOf(type, static_cast<int64_t>(std::get<Decimal>(value).units)));
    } else {
      values.append(type == ColumnType::kBytes ? BytesOf(std::get<std::string_view>(value))
                                               : ObjectOf(value));
    }
  }
  return values;
}

std::pair<nb::bytes, nb::bytes> ArraysOf(const arrow::BatchView& batch, size_t column) {
  std::string nulls(batch.size(), '\0');
  std::vector<int64_t> words(batch.size());
  for (size_t row = 0; row < batch.size(); ++row) {
    const ValueView value = batch.At(column, row);
    nulls[row] = std::holds_alternative<Null>(value) ? 1 : 0;
    if (const auto* truth = std::get_if<bool>(&value)) words[row] = *truth ? 1 : 0;
    if (const auto* real = std::get_if<double>(&value)) words[row] = std::bit_cast<int64_t>(*real);
    if (const auto* number = std::get_if<Decimal>(&value))
      words[row] = static_cast<int64_t>(number->units);
  }
  return {BytesOf(nulls), nb::bytes(words.data(), words.size() * sizeof(int64_t))};
}

}  // namespace harrow::python
