// Harrow runs on any x86-64 processor, and chooses newer instructions where it finds them.
#pragma once

#include <string>

namespace harrow {

inline bool HasCrcInstructions() {
  return __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("pclmul");
}

// What is slow on this processor and what to do, or nothing.
inline std::string ProcessorAdvice() {
  const std::string fix = "; in a virtual machine, pass the host's processor model through";
  if (!HasCrcInstructions()) {
    return "the processor lacks SSE4.2 or PCLMUL, so checking uncached blocks is slow" + fix;
  }
  if (!__builtin_cpu_supports("avx2")) {
    return "the processor lacks AVX2, so copying, comparing and arithmetic take more steps" + fix;
  }
  return "";
}

}  // namespace harrow
