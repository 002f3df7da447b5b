#include "full/module.h"

#include <dlfcn.h>

#include "base/escape.h"

namespace harrow::full {

std::unique_ptr<Engine> StartEngine(std::string_view need) {
  // The loader finds it through the program's own search path. It is never closed.
  void* module = dlopen(HARROW_DUCKDB_MODULE, RTLD_NOW | RTLD_LOCAL);
  void* open = module != nullptr ? dlsym(module, kOpenEngine) : nullptr;
  if (open == nullptr) {
    Fail(Code::kUnsupported,
         "{}. DuckDB would run more SQL, but it is not installed ({}). To add it, run `make` in "
         "Harrow's source, or install a package of Harrow, which has it in lib/harrow",
         need, Escape(dlerror()));
  }
  return std::unique_ptr<Engine>(reinterpret_cast<OpenEngine>(open)());
}

}  // namespace harrow::full
