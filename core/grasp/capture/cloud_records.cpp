#include "core/grasp/capture/cloud_records.h"

#include "core/grasp/capture/capture.h"
#include "core/io/error.h"
#include "core/io/file.h"
#include "core/io/text.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <format>
#include <ranges>
#include <utility>

namespace kestrel::grasp {

namespace {

/// PCL keeps red, green and blue in the bits of one 4-byte field, whatever type the header gives it.
bool isPackedColor(std::string_view name) {
    return name == "rgb" || name == "rgba";
}

/// As text that field is an integer or, from older programs, the float that has its bits.
std::optional<double> parsePackedColor(std::string_view word) {
    if (const auto whole = parseNumber<std::int64_t>(word)) {
        return static_cast<std::uint32_t>(*whole);
    }
    return parseNumber<double>(word).transform(
        [](double number) -> double { return std::bit_cast<std::uint32_t>(static_cast<float>(number)); });
}

} // namespace

CloudRecords::CloudRecords(const std::filesystem::path& file, Context context)
    : file_(file), context_(std::move(context)), bytes_(readText(file, mostBytes)), rest_(bytes_) {}

bool CloudRecords::nextLine() {
    const auto isBlank = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
    words_.clear();
    while (words_.empty() && !rest_.empty()) {
        const std::string_view line = rest_.substr(0, rest_.find('\n'));
        rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
        ++line_;
        if (line.size() > mebibyte) {
            fail("is longer than the limit of 1 MiB for a line");
        }
        // Several times as fast as `split`, which counts on millions of lines.
        for (std::string_view::iterator first = line.begin(), last = first; last != line.end(); first = last) {
            first = std::find_if_not(first, line.end(), isBlank);
            last = std::find_if(first, line.end(), isBlank);
            if (first != last) {
                words_.emplace_back(first, last);
            }
        }
    }
    return !words_.empty();
}

void CloudRecords::requireLine() {
    if (!nextLine()) {
        fail("the file ends here, before all that its header promises");
    }
}

void CloudRecords::requireEnd() {
    if (nextLine()) {
        fail("follows the last of the points that the header promises");
    }
}

std::vector<std::string> CloudRecords::headerLine() {
    requireLine();
    if (bytes_.size() - rest_.size() > mebibyte) {
        fail("the header is longer than the limit of 1 MiB");
    }
    return words_ | std::views::transform(lowerCase) | std::ranges::to<std::vector>();
}

std::size_t CloudRecords::count(const std::string& word) const {
    const auto number = parseNumber<std::size_t>(word);
    if (!number || *number > 50'000'000) {
        fail(std::format("'{:.40}' is not a count within the limit of 50 million", word));
    }
    return *number;
}

void CloudRecords::fail(const std::string& cause) const {
    throw InputError(file_, std::max<std::size_t>(line_, 1), cause);
}

void CloudRecords::addField(const std::string& name, char kind, std::size_t bytes, std::size_t repeats) {
    const bool whole = kind == 'i' || kind == 'u';
    if (!std::has_single_bit(bytes) || bytes > 8 || !(whole || (kind == 'f' && bytes >= 4)) || repeats == 0 ||
        recordBytes_ + bytes * repeats > 65536 || (isPackedColor(name) && bytes != 4)) {
        fail(std::format("the field '{:.40}' has a type, size or count that cannot be read", name));
    }
    fields_.push_back({name, isPackedColor(name) ? 'u' : kind, bytes, repeats, recordBytes_, recordWords_});
    recordBytes_ += bytes * repeats;
    recordWords_ += repeats;
}

template <class ValueOf>
StoredCloud CloudRecords::assemble(std::size_t points, const ValueOf& valueOf) const {
    const auto field = [&](std::string_view name, std::string_view other = {}) -> const Field* {
        const auto found =
            std::ranges::find_if(fields_, [&](const Field& f) { return f.name == name || f.name == other; });
        return found == fields_.end() ? nullptr : &*found;
    };
    const std::array position{field("x"), field("y"), field("z")};
    const std::array channels{field("red", "diffuse_red"), field("green", "diffuse_green"),
                              field("blue", "diffuse_blue")};
    const Field* packed = field("rgb", "rgba");
    if (points == 0 || std::ranges::contains(position, nullptr)) {
        fail("the header gives no points with x, y and z");
    }
    StoredCloud cloud{cv::Mat3f(1, static_cast<int>(points)),
                      cv::Mat3b(1, static_cast<int>(points), cv::Vec3b::all(160))};
    const bool separate = packed == nullptr && !std::ranges::contains(channels, nullptr);
    // Colours that are floats run up to 1 or to 255, which only all of them together tell.
    cv::Mat3f shades(1, separate && channels[0]->kind == 'f' ? cloud.points.cols : 0);
    for (int i = 0; i < cloud.points.cols; ++i) {
        context_.throwIfStopped();
        const auto read = [&](const std::array<const Field*, 3>& fields) {
            return cv::Vec3d{valueOf(i, *fields[0]), valueOf(i, *fields[1]), valueOf(i, *fields[2])};
        };
        const cv::Vec3f p = read(position);
        // RealSense writes the origin for a missing point.
        cloud.points(0, i) = std::isfinite(p.dot(p)) && p != cv::Vec3f() ? p : cv::Vec3f::all(unmeasured);
        if (packed != nullptr) {
            const auto bits = static_cast<std::uint32_t>(valueOf(i, *packed));
            cloud.color(0, i) =
                cv::Vec3i(cv::Vec<std::uint32_t, 3>((bits >> 16U) & 255U, (bits >> 8U) & 255U, bits & 255U));
        } else if (!shades.empty()) {
            shades(0, i) = read(channels);
        } else if (separate) {
            cloud.color(0, i) = read(channels) * (channels[0]->bytes == 2 ? 255.0 / 65535 : 1);
        }
    }
    if (!shades.empty()) {
        shades.convertTo(cloud.color, CV_8U, cv::hasNonZero(shades.reshape(1) > 2) ? 1 : 255);
    }
    return cloud;
}

StoredCloud CloudRecords::decodeText(std::size_t points) {
    if (2 * points * recordWords_ > rest_.size() + 1) {
        fail(std::format("the header promises {} points, more than the file holds", points));
    }
    int current = -1;
    return assemble(points, [&](int point, const Field& field) -> double {
        if (std::exchange(current, point) != point) {
            requireLine();
        }
        if (words_.size() != recordWords_) {
            fail(std::format("has {} values, and the header promises {}", words_.size(), recordWords_));
        }
        const std::string_view word = words_[field.column];
        const auto number = isPackedColor(field.name) ? parsePackedColor(word) : parseNumber<double>(word);
        if (!number) {
            fail(std::format("'{:.40}' is not a number", word));
        }
        return *number;
    });
}

StoredCloud CloudRecords::decodeBinary(std::string_view data, std::size_t points, Layout layout) const {
    if (points * recordBytes_ > data.size()) {
        fail(std::format("the header promises {} bytes of points, and {} follow; the file is cut short",
                         points * recordBytes_, data.size()));
    }
    return assemble(points, [&](int point, const Field& field) -> double {
        const std::size_t at = layout == Layout::FieldByField
                                   ? field.offset * points + point * field.bytes * field.repeats
                                   : point * recordBytes_ + field.offset;
        const std::size_t unused = 64 - 8 * field.bytes;
        std::uint64_t bits = 0;
        std::memcpy(&bits, data.data() + at, field.bytes);
        bits = layout == Layout::BigEndian ? std::byteswap(bits) >> unused : bits;
        if (field.kind == 'f') {
            return field.bytes == 8 ? std::bit_cast<double>(bits)
                                    : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
        }
        return field.kind == 'i' ? static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused)
                                 : static_cast<double>(bits);
    });
}

} // namespace kestrel::grasp
