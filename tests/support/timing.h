#pragma once

#include <QJsonObject>
#include <QStringList>

#include <filesystem>
#include <functional>
#include <string_view>

namespace kestrel::test {

/// A line of /proc/PID/status, such as "VmRSS", in GB. 0 once the process has ended.
double memoryOf(qint64 process, const char* figure);

/// As resultOf, and prints the command's time, from start to finish, and its peak memory.
QJsonObject measureCommand(std::string_view what, const std::filesystem::path& folder, const QStringList& arguments);

/// Prints how long `start` takes to bring about `done`, and the longest that the window did not answer meanwhile.
void measureInWindow(std::string_view what, const std::function<void()>& start, const std::function<bool()>& done);

} // namespace kestrel::test
