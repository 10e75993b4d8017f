#pragma once

#include "core/io/error.h"

#include <QTemporaryDir>
#include <QTest>

#include <cstdlib>
#include <filesystem>
#include <string>

namespace kestrel::test {

/// A folder that is removed afterwards. Its name has a space and an accent, as users' folders do.
class Scratch {
public:
    [[nodiscard]] std::filesystem::path operator/(const std::filesystem::path& name) const {
        return folder_.path().toStdString() / name;
    }

private:
    QTemporaryDir folder_{QDir::tempPath() + QString::fromUtf8("/kestrel é-XXXXXX")};
};

/// The folder of real data named by KESTREL_DATA; empty without it.
inline std::filesystem::path dataFolder() {
    const char* folder = std::getenv("KESTREL_DATA");
    return folder != nullptr ? folder : "";
}

/// The message of the InputError that `work` throws, or a remark that it threw none.
template <class Work>
QString refusal(const Work& work) {
    try {
        work();
    } catch (const InputError& error) {
        return QString::fromUtf8(error.what());
    }
    return "(accepted)";
}

} // namespace kestrel::test

#define REQUIRE_REAL_DATA()                                                                                            \
    if (kestrel::test::dataFolder().empty())                                                                           \
    QSKIP("KESTREL_DATA does not name the folder of real data")

#define VERIFY_CONTAINS(text, part)                                                                                    \
    do {                                                                                                               \
        const QString& whole = (text);                                                                                 \
        QVERIFY2(whole.contains(part), qPrintable(whole));                                                             \
    } while (false)
