#include "core/flight/log/log_files.h"

#include "core/engine/run_store.h"
#include "core/flight/log/headers.h"
#include "core/io/error.h"
#include "core/io/text.h"

#include <algorithm>
#include <set>

namespace kestrel::flight {

namespace {

namespace fs = std::filesystem;

bool isProse(const fs::path& file) {
    const Names words = Header(file.stem().string()).words;
    return lowerCase(file.extension().string()) == ".txt" && std::ranges::any_of(words, [](const std::string& word) {
               return among("license licence readme read copying notice notes authors changelog citation requirements",
                            word);
           });
}

Paths logsIn(const fs::path& folder) {
    Paths files;
    constexpr auto options =
        fs::directory_options::follow_directory_symlink | fs::directory_options::skip_permission_denied;
    for (fs::recursive_directory_iterator entry(folder, options); entry != end(entry); ++entry) {
        std::error_code unreadable;
        if (entry->path().filename().string().starts_with('.') || isRun(*entry) || entry.depth() > 32) {
            entry.disable_recursion_pending();
        } else if (entry->is_regular_file(unreadable) && isLogFile(*entry) && !isProse(*entry)) {
            files.push_back(*entry);
        }
    }
    if (files.empty()) {
        throw InputError(folder, "there are no flight logs (.csv, .tsv, .txt or .ulg) in this folder");
    }
    std::ranges::sort(files);
    return files;
}

} // namespace

std::vector<LogFile> findLogs(const Paths& paths) {
    std::vector<LogFile> files;
    std::set<fs::path> seen;
    for (const fs::path& path : paths) {
        if (std::error_code error; !fs::exists(path, error)) {
            throw InputError(path, "there is no such file or folder");
        }
        for (const fs::path& file : fs::is_directory(path) ? logsIn(path) : Paths{path}) {
            if (seen.insert(fs::canonical(file)).second) {
                files.push_back({fs::absolute(file).lexically_normal(), {}});
            }
        }
    }
    fs::path shared = files.empty() ? "" : files.front().path.parent_path();
    for (const LogFile& file : files) {
        while (std::ranges::mismatch(shared, file.path).in1 != shared.end()) {
            shared = shared.parent_path();
        }
    }
    for (LogFile& file : files) {
        file.name = file.path.lexically_relative(shared).generic_string();
    }
    return files;
}

} // namespace kestrel::flight
