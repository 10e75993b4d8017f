#include "core/io/module.h"

#include "core/io/prefix.h"

#include <dlfcn.h>

#include <stdexcept>

namespace kestrel {

void* moduleSymbol(const std::string& name, const char* function) {
    const auto file = programPrefix() / ("lib/libkestrel_" + name + ".so");
    // Open MPI's own plugins look for its symbols in the global scope.
    void* module = dlopen(file.c_str(), RTLD_LAZY | RTLD_GLOBAL);
    void* symbol = module != nullptr ? dlsym(module, function) : nullptr;
    if (symbol == nullptr) {
        throw std::runtime_error(std::string("A part of Kestrel cannot be loaded; install it again. ") + dlerror());
    }
    return symbol;
}

} // namespace kestrel
