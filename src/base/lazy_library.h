// Shared libraries that are loaded at their first use. To load those of Kerberos and TLS at the
// start would add a quarter to the time that every command takes to begin.
#pragma once

#include <dlfcn.h>

#include "base/error.h"

namespace harrow {

// Where a function or a variable of a library is.
template <class T>
T* FindSymbol(const char* library, const char* user, const char* packages, const char* name) {
  void* loaded = dlopen(library, RTLD_LAZY);
  void* found = loaded != nullptr ? dlsym(loaded, name) : nullptr;
  if (found == nullptr) {
    Fail(Code::kUnsupported, "{} needs {}; install {}", user, library, packages);
  }
  return reinterpret_cast<T*>(found);
}

}  // namespace harrow

// It stands for that name of the library.
#define HARROW_FROM(library, user, packages, name)                                          \
  (*[] {                                                                                    \
    static auto* const kFound = FindSymbol<decltype(name)>(library, user, packages, #name); \
    return kFound;                                                                          \
  }())
