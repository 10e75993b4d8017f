#pragma once

#include <string>

namespace kestrel {

/// Loads `lib/libkestrel_NAME.so` for good, and returns its handle. Modules hold what takes too long to load in every
/// process. Throws std::runtime_error.
void* loadModule(const std::string& name);

/// The address of a C function in that module.
void* moduleSymbol(const std::string& name, const char* function);

/// What that function, which takes no arguments, returns.
template <class Result>
Result* callModule(const std::string& name, const char* function) {
    return reinterpret_cast<Result* (*)()>(moduleSymbol(name, function))();
}

} // namespace kestrel
