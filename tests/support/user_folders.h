#pragma once

#include "tests/support/support.h"

namespace kestrel::test {

/// Points the home and configuration folders at a scratch one, so that a window under test leaves the user's alone.
class UserFolders : public Scratch {
public:
    UserFolders() {
        qputenv("HOME", (*this / "").c_str());
        qputenv("XDG_CONFIG_HOME", (*this / "configuration").c_str());
    }
};

} // namespace kestrel::test
