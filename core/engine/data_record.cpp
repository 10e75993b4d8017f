#include "core/engine/data_record.h"

#include "core/engine/parallel.h"
#include "core/engine/run_store.h"
#include "core/io/error.h"
#include "core/io/text.h"

#include <algorithm>
#include <array>
#include <format>
#include <fstream>
#include <ranges>

namespace kestrel {

namespace fs = std::filesystem;

namespace {

constexpr Format dataFormat{"data"};

constexpr std::size_t mostEntries = 2'000'000;

bool leadsBack(const fs::directory_entry& folder) {
    if (!folder.is_symlink()) {
        return false;
    }
    const fs::path target = fs::canonical(folder);
    return std::ranges::mismatch(target, fs::canonical(folder.path().parent_path())).in1 == target.end();
}

/// Runs and sweeps that lie among the data are not data.
void addFiles(const fs::path& path, Paths& files, const Context& context) {
    std::error_code other;
    if (fs::is_regular_file(path, other)) {
        files.push_back(path);
    }
    constexpr auto options =
        fs::directory_options::follow_directory_symlink | fs::directory_options::skip_permission_denied;
    std::size_t entries = 0;
    for (fs::recursive_directory_iterator entry(path, options, other); entry != end(entry); ++entry) {
        context.throwIfStopped();
        if (++entries > mostEntries) {
            throw InputError(path, "is past the limit of 2 million files and folders; name only the data");
        }
        const std::string name = entry->path().filename();
        const bool folder = entry->is_directory(other);
        if (name.starts_with('.') || entry.depth() > 32 || other ||
            (folder && (leadsBack(*entry) || isRun(*entry) || fs::exists(entry->path() / "sweep.yaml", other)))) {
            entry.disable_recursion_pending();
        } else if (entry->is_regular_file() && name != "project.yaml") {
            files.push_back(*entry);
        }
    }
}

std::uint32_t checksumOf(const fs::path& file, const Context& context) {
    std::ifstream in(file, std::ios::binary);
    std::array<char, 1U << 16U> piece; // NOLINT(cppcoreguidelines-pro-type-member-init): read into
    std::uint32_t sum = 0;
    while (in.read(piece.data(), piece.size()).gcount() > 0) {
        context.throwIfStopped();
        sum = checksum({piece.data(), static_cast<std::size_t>(in.gcount())}, sum);
    }
    return in.eof() ? sum : throw InputError(file, "cannot be read: " + std::generic_category().message(errno));
}

std::string describeData(const Settings& settings, const Context& context) {
    Paths files;
    for (const SettingSpec& spec : settings.specs()) {
        for (const fs::path& path : spec.hashed ? settings.get<Paths>(spec.name) : Paths{}) {
            addFiles(path, files, context);
        }
    }
    std::ranges::sort(files);
    const std::vector<double> sums = evaluateInBlocks(
        {"checking the data", files.size(), 1, 1},
        [&](std::size_t file, std::size_t, std::span<double> sum) { sum[0] = checksumOf(files[file], context); },
        context);
    std::string lines;
    for (const auto& [file, sum] : std::views::zip(files, sums)) {
        lines += std::format("{:08x} {}\n", static_cast<std::uint32_t>(sum), file.string());
    }
    return lines;
}

} // namespace

std::string recordData(const Settings& settings, const Context& context) {
    return dataFormat.header() + describeData(settings, context);
}

void checkData(const Settings& settings, const fs::path& record, const Context& context) {
    const std::string stored = readFile(record, 256 * mebibyte);
    const std::string present = describeData(settings, context);
    const auto before = split(dataFormat.body(stored, record), "\n");
    const auto now = split(present, "\n");
    if (const auto [was, is] = std::ranges::mismatch(before, now); was != before.end() || is != now.end()) {
        const std::string_view line = was != before.end() ? *was : *is;
        throw InputError(line.substr(line.find(' ') + 1), "the data has changed since the run began, here and perhaps "
                                                          "elsewhere; start a new run, or restore the data");
    }
}

} // namespace kestrel
