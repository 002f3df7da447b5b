// The functions that plugins have added to this process. Each is known as NAME@HASH, with its
// plugin's hash, so those of different tables and versions never meet.
//
// An aggregate is three functions. NAME@HASH makes an item of a row's arguments; FoldOf() it makes
// one item of many; and FinishOf() it makes the result of them.
#pragma once

#include "functions/function.h"

namespace harrow::functions {

inline bool IsOfPlugin(std::string_view name) { return name.find('@') != std::string_view::npos; }

// The name as the user wrote it.
inline std::string_view PlainName(std::string_view name) { return name.substr(0, name.find('@')); }
inline std::string_view HashIn(std::string_view name) { return name.substr(name.rfind('@') + 1); }

inline std::string FoldOf(std::string_view name) { return "fold@" + std::string(name); }
inline std::string FinishOf(std::string_view name) { return "finish@" + std::string(name); }

// These two are safe from several threads. A function stays for good, and the first of a name wins.
void AddOfPlugin(const Function& function);
const Function* FindOfPlugin(std::string_view name);

inline bool IsAggregateOfPlugin(std::string_view name) {
  return IsOfPlugin(name) && FindOfPlugin(FoldOf(name)) != nullptr;
}

}  // namespace harrow::functions
