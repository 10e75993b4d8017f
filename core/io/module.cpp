#include "core/io/module.h"

#include "core/io/prefix.h"

#include <dlfcn.h>

#include <stdexcept>

namespace kestrel {

namespace {

void* required(void* found) {
    return found != nullptr
               ? found
               : throw std::runtime_error(std::string("A part of Kestrel is missing; install it again: ") + dlerror());
}

} // namespace

void* loadModule(const std::string& name) {
    const auto file = programPrefix() / ("lib/libkestrel_" + name + ".so");
    // Open MPI's own plugins look for its symbols in the global scope.
    constexpr int mode = RTLD_LAZY | RTLD_GLOBAL;
    if (void* loaded = dlopen(file.c_str(), mode | RTLD_NOLOAD)) {
        return loaded;
    }
    // The module on the disk would then be that of another version.
    if (std::filesystem::read_symlink("/proc/self/exe").string().ends_with(" (deleted)")) {
        throw std::runtime_error("Kestrel has been rebuilt or upgraded since it started; start it again");
    }
    return required(dlopen(file.c_str(), mode));
}

void* moduleSymbol(const std::string& name, const char* function) {
    return required(dlsym(loadModule(name), function));
}

} // namespace kestrel
