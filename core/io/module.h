#pragma once

#include <string>

namespace kestrel {

/// The address of a C function in `lib/libkestrel_NAME.so`, which is loaded by the first call and then stays. Modules
/// hold what takes too long to load in every process. Throws std::runtime_error.
void* moduleSymbol(const std::string& name, const char* function);

/// What that function, which takes no arguments, returns.
template <class Result>
Result* callModule(const std::string& name, const char* function) {
    return reinterpret_cast<Result* (*)()>(moduleSymbol(name, function))();
}

} // namespace kestrel
