#pragma once

#include <QString>

#include <exception>
#include <string_view>

namespace kestrel {

inline QString qs(std::string_view utf8) {
    return QString::fromUtf8(utf8);
}

inline QString capitalized(QString text) {
    return text.replace(0, 1, text.left(1).toUpper());
}

inline QString messageOf(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const std::exception& caught) {
        return qs(caught.what());
    }
}

} // namespace kestrel
