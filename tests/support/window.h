#pragma once

#include <QTest>

#include <format>

#define AWAIT(condition) QTRY_VERIFY_WITH_TIMEOUT(condition, 60'000)

namespace kestrel::test {

/// The first of its kind below `parent`, by that name if one is given. Throws if there is none.
template <class Widget>
Widget& child(const QObject& parent, QAnyStringView name = {}) {
    auto* found = parent.findChild<Widget*>(name);
    return found != nullptr
               ? *found
               : throw std::runtime_error(std::format("There is no {} '{}'", Widget::staticMetaObject.className(),
                                                      name.toString().toStdString()));
}

} // namespace kestrel::test
