#pragma once

#include <fstream>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/escape.h"
#include "base/file.h"

namespace harrow::load {

// All of a file or a pipe of up to 1 MiB. Errors call it `name`.
inline std::string ReadSmallFile(const std::string& path, std::string_view name) {
  constexpr size_t kMaxBytes = 1 << 20;
  std::ifstream file(path, std::ios::binary);
  std::string text(kMaxBytes + 1, '\0');
  if (!file || file.read(text.data(), kMaxBytes + 1).bad()) FailSystem("read", name);
  text.resize(file.gcount());
  if (text.size() > kMaxBytes) Fail(Code::kInvalid, "{} passes the limit of 1 MiB", Escape(name));
  return text;
}

}  // namespace harrow::load
