#include "plugin/sql_functions.h"

#include "base/allowance.h"
#include "base/escape.h"
#include "functions/each.h"
#include "functions/of_plugins.h"
#include "plugin/function_call.h"
#include "plugin/signature.h"

namespace harrow::plugin {
namespace {

using functions::Call;

// By the numbers of abi.h. A function takes a column's bytes as they are stored.
constexpr std::array kTakenTypes = {Type::kBytes, Type::kExact, Type::kReal, Type::kBoolean};
constexpr std::array kGivenTypes = {Type::kText, Type::kExact, Type::kReal, Type::kBoolean};

template <class T>
std::string_view NativeBytes(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Returns false if an argument is NULL.
bool AppendRowItem(const Signature& function, const Call& call, uint16_t row, std::string& item) {
  item += static_cast<char>(kRowItem);
  for (const Vector* argument : call.arguments) {
    const ValueView value = argument->Get(row);
    if (const auto* exact = std::get_if<Decimal>(&value)) {
      const Decimal number = exact->Normalized();
      const auto whole = static_cast<int64_t>(number.units);
      if (number.scale != 0 || whole != number.units) {
        Fail(Code::kInvalid, "{}() takes a 64-bit integer, not {}", function.name,
             exact->ToString());
      }
      AppendSized(item, NativeBytes(whole));
    } else if (const auto* text = std::get_if<std::string_view>(&value)) {
      AppendSized(item, *text);
    } else if (const auto* real = std::get_if<double>(&value)) {
      AppendSized(item, NativeBytes(*real));
    } else if (const auto* truth = std::get_if<bool>(&value)) {
      AppendSized(item, NativeBytes(*truth));
    } else {
      return false;
    }
  }
  return true;
}

std::string_view KeepText(Call& call, std::string_view text) {
  functions::CheckTextSize(text.size());
  Allowance::CheckText(call.text.used_bytes() + text.size());
  return call.text.Copy(text);
}

struct PluginKernel {
  Signature function;
  FunctionStep step;
  Provider* provider;

  void operator()(Call& call) const {
    std::string request;
    AppendSized(request, function.name);
    request += static_cast<char>(step);
    std::vector<uint16_t> asked;
    std::string item;
    for (const uint16_t row : call.rows) {
      call.out.Set(row, Null());
      item.clear();
      const Vector& first = *call.arguments[0];
      if (step == FunctionStep::kScalar ? !AppendRowItem(function, call, row, item)
                                        : !first.valid()[row]) {
        continue;
      }
      AppendSized(request,
                  step == FunctionStep::kScalar ? item : first.values<std::string_view>()[row]);
      asked.push_back(row);
    }
    if (asked.empty()) return;
    try {
      const std::string answer = provider->CallFunction(request);
      std::string_view rest = answer;
      for (const uint16_t row : asked) TakeResult(call, row, rest);
    } catch (const std::out_of_range&) {
      Fail(Code::kPlugin, "{}(): its plugin has not answered properly", function.name);
    } catch (const Error& error) {
      if (error.code() != Code::kPlugin) throw;
      Fail(Code::kPlugin, "{}(): {}", function.name, error.what());
    }
    call.out.TryNarrow(call.rows);
  }

  void TakeResult(Call& call, uint16_t row, std::string_view& answer) const {
    constexpr size_t kMaxMessageBytes = 500;
    const auto outcome = static_cast<FunctionOutcome>(TakeBytes(answer, 1)[0]);
    std::string_view bytes = TakeSized(answer);
    if (outcome == FunctionOutcome::kFailed) {
      const std::string message = Escape(bytes.substr(0, kMaxMessageBytes));
      if (step != FunctionStep::kScalar) Fail(Code::kPlugin, "{}", message);
      call.refuse(row, fmt::format("fails in {}(): {}", function.name, message));
    } else if (step == FunctionStep::kFold) {
      std::string item(1, kStateItem);
      AppendSized(item, bytes);
      call.out.Set(row, KeepText(call, item));
    } else if (outcome == FunctionOutcome::kNull) {
      return;
    } else if (function.gives == HARROW_TEXT) {
      call.out.Set(row, KeepText(call, bytes));
    } else if (function.gives == HARROW_BOOLEAN) {
      call.out.Set(row, TakeBytes(bytes, 1)[0] != 0);
    } else if (const char* word = TakeBytes(bytes, 8).data(); function.gives == HARROW_DOUBLE) {
      call.out.Set(row, LoadNative<double>(word));
    } else {
      call.out.Set(row, Decimal{LoadNative<int64_t>(word)});
    }
  }
};

}  // namespace

void AddSqlFunctions(const std::string& hash, const std::vector<std::string>& offers,
                     Provider& provider) {
  for (const std::string& offer : offers) {
    const std::optional<Signature> parsed = Signature::Parse(offer);
    if (!parsed) continue;
    const Signature& function = *parsed;
    const std::string name = fmt::format("{}@{}", function.name, hash);
    const Type gives = kGivenTypes.at(function.gives);
    std::vector<Type> takes;
    takes.reserve(function.takes.size());
    for (const int32_t type : function.takes) takes.push_back(kTakenTypes.at(type));
    const auto kernel = [&](FunctionStep step) { return PluginKernel{function, step, &provider}; };
    if (!function.aggregate) {
      functions::AddOfPlugin({name, takes, gives, kernel(FunctionStep::kScalar)});
      continue;
    }
    const auto make_items = [function](Call& call) {
      std::string item;
      for (const uint16_t row : call.rows) {
        item.clear();
        const bool whole = AppendRowItem(function, call, row, item);
        call.out.Set(row, whole ? ValueView(KeepText(call, item)) : Null());
      }
    };
    functions::AddOfPlugin(
        {functions::FoldOf(name), {Type::kBytes}, Type::kText, kernel(FunctionStep::kFold)});
    functions::AddOfPlugin(
        {functions::FinishOf(name), {Type::kBytes}, gives, kernel(FunctionStep::kFinish)});
    functions::AddOfPlugin({name, takes, Type::kText, make_items});
  }
}

}  // namespace harrow::plugin
