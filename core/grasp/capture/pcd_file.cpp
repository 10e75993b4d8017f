#include "core/grasp/capture/cloud_records.h"

#include <lzf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

namespace kestrel::grasp {

namespace {

/// Two 32-bit sizes, compressed and whole, then the LZF stream.
std::string decompress(const CloudRecords& records, std::size_t expected) {
    constexpr std::size_t bestRatio = 100;
    std::array<std::uint32_t, 2> sizes{};
    const std::string_view data = records.rest();
    data.copy(reinterpret_cast<char*>(sizes.data()), sizeof sizes);
    const auto [compressed, whole] = sizes;
    if (data.size() < sizeof sizes + compressed || whole != expected || whole > bestRatio * compressed) {
        records.fail("the compressed data is cut short, or is not of the size that the header promises");
    }
    if (whole > CloudRecords::mostBytes) {
        records.fail("the compressed data unpacks to more than the limit of 2 GiB");
    }
    // Left unwritten, so that memory is taken only as far as the stream really goes.
    std::string bytes;
    bytes.resize_and_overwrite(whole, [&](char* out, std::size_t) {
        return sizes[1] > 0 ? lzf_decompress(data.data() + sizeof sizes, sizes[0], out, sizes[1]) : 0;
    });
    if (bytes.size() != whole) {
        records.fail("the compressed data is damaged");
    }
    return bytes;
}

} // namespace

StoredCloud readPcd(const std::filesystem::path& file, const Context& context) {
    static constexpr std::array<std::string_view, 10> keywords{"version", "fields", "size",      "type",   "count",
                                                               "width",   "height", "viewpoint", "points", "data"};
    CloudRecords records(file, context);
    std::map<std::string, std::vector<std::string>> header;
    while (!header.contains("data")) {
        const auto words = records.headerLine();
        if (std::ranges::contains(keywords, words[0]) && words.size() > 1) {
            header[words[0]].assign(words.begin() + 1, words.end());
        } else if (!words[0].starts_with('#')) {
            records.fail("is not a line of a PCD header");
        }
    }
    const auto& names = header["fields"];
    header.try_emplace("count", names.size(), "1");
    header.try_emplace("height", 1, "1");
    if (header["size"].size() != names.size() || header["type"].size() != names.size() ||
        header["count"].size() != names.size() || !header.contains("width")) {
        records.fail("the header needs WIDTH, and a SIZE, TYPE and COUNT for each of its FIELDS");
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
        records.addField(names[i], header["type"][i][0], records.count(header["size"][i]),
                         records.count(header["count"][i]));
    }
    const std::size_t rows = records.count(header["height"][0]);
    const std::size_t points = records.count(std::to_string(rows * records.count(header["width"][0])));
    if (header.contains("points") && records.count(header["points"][0]) != points) {
        records.fail("POINTS is not WIDTH times HEIGHT");
    }

    StoredCloud cloud;
    if (const std::string& encoding = header["data"][0]; encoding == "ascii") {
        cloud = records.decodeText(points);
        records.requireEnd();
    } else if (encoding == "binary") {
        cloud = records.decodeBinary(records.rest(), points, CloudRecords::Layout::LittleEndian);
    } else if (encoding == "binary_compressed") {
        cloud = records.decodeBinary(decompress(records, points * records.recordBytes()), points,
                                     CloudRecords::Layout::FieldByField);
    } else {
        records.fail("DATA must be ascii, binary or binary_compressed");
    }
    return {cloud.points.reshape(3, static_cast<int>(rows)), cloud.color.reshape(3, static_cast<int>(rows))};
}

} // namespace kestrel::grasp
