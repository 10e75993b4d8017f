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

} // namespace

CloudRecords::CloudRecords(const std::filesystem::path& file)
    : file_(file), bytes_(readText(file, 2048 * mebibyte)), rest_(bytes_) {}

std::vector<std::string_view> CloudRecords::nextWords() {
    while (!rest_.empty()) {
        const std::string_view line = rest_.substr(0, rest_.find('\n'));
        rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
        ++line_;
        if (auto words = split(line.substr(0, mebibyte), " \t\r"); !words.empty()) {
            return words;
        }
    }
    fail("the file ends here, before all that its header promises");
}

std::vector<std::string> CloudRecords::headerLine() {
    return nextWords() | std::views::transform(lowerCase) | std::ranges::to<std::vector>();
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
        recordBytes_ > 65536) {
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
    // Colours that are floats run up to 1 or to 255.
    const bool upToOne = std::ranges::none_of(channels, [&](const Field* channel) {
        return channel != nullptr && channel->kind == 'f' &&
               std::ranges::any_of(std::views::iota(0, cloud.points.cols),
                                   [&](int i) { return valueOf(i, *channel) > 2; });
    });
    for (int i = 0; i < cloud.points.cols; ++i) {
        const cv::Vec3f p = cv::Vec3d(valueOf(i, *position[0]), valueOf(i, *position[1]), valueOf(i, *position[2]));
        // RealSense writes the origin for a missing point.
        cloud.points(0, i) = std::isfinite(p.dot(p)) && p != cv::Vec3f() ? p : cv::Vec3f::all(unmeasured);
        for (int c = 0; c < 3; ++c) {
            if (packed != nullptr) {
                cloud.color(0, i)[c] =
                    static_cast<std::uint8_t>(static_cast<std::uint64_t>(valueOf(i, *packed)) >> (16 - 8 * c));
            } else if (const Field* channel = channels[c]) {
                const double full = channel->kind == 'f' && upToOne ? 1 : (channel->bytes == 2 ? 65535 : 255);
                cloud.color(0, i)[c] = cv::saturate_cast<std::uint8_t>(valueOf(i, *channel) * 255 / full);
            }
        }
    }
    return cloud;
}

StoredCloud CloudRecords::decodeText(std::size_t points) {
    if (points * recordWords_ > rest_.size()) {
        fail(std::format("the header promises {} points, more than the file holds", points));
    }
    std::vector<std::string_view> words;
    int current = -1;
    return assemble(points, [&](int point, const Field& field) -> double {
        if (std::exchange(current, point) != point) {
            words = nextWords();
        }
        if (words.size() != recordWords_) {
            fail(std::format("has {} values, and the header promises {}", words.size(), recordWords_));
        }
        const std::string_view word = words[field.column];
        const auto number = parseNumber<double>(word);
        if (!number) {
            fail(std::format("'{:.40}' is not a number", word));
        }
        // Written as an integer or, by older programs, as the float that has its bits.
        return isPackedColor(field.name) ? parseNumber<std::uint32_t>(word).value_or(
                                               std::bit_cast<std::uint32_t>(static_cast<float>(*number)))
                                         : *number;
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
