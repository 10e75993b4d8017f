#pragma once

#include "core/engine/context.h"
#include "core/io/archive.h"
#include "core/io/error.h"

#include <nlohmann/json.hpp>
#include <opencv2/core/types.hpp>

namespace kestrel::vision {

using Json = nlohmann::ordered_json;

/// Reads a file of at most 256 MiB, 32 levels of nesting and 2 million values. Throws InputError, with the line of a
/// syntax error.
Json readJson(const std::filesystem::path& file);

/// Takes the key of a list, and one of its entries.
using TakeEntry = std::function<void(const std::string&, const Json&)>;

/// As readJson, for a file of up to 1 GiB whose bulk is in the lists of its outermost object. Their entries are handed
/// over one by one, and are not in the result. Throws Cancelled.
Json streamJson(const std::filesystem::path& file, const TakeEntry& take, const Context& context);

/// A document of Kestrel's own, holding only its kind and version so far.
Json newDocument(Format format);
/// Nothing if there is no such file. Throws InputError if it is damaged, of another kind or too new.
std::optional<Json> readDocument(const std::filesystem::path& file, Format format);
/// Atomically, and makes the folders above it. Throws InputError if the way from `home` to it leads through a link, and
/// std::system_error if the disk refuses.
void writeDocument(const std::filesystem::path& home, const std::filesystem::path& file, const Json& document);

/// The JSON library's account of an error, less its code.
std::string causeOf(const Json::exception& error);

/// Calls `read`, and turns a missing or mistyped value into an InputError. `place` may be empty.
template <class Read>
auto readingJson(const std::filesystem::path& file, const std::string& place, const Read& read) {
    try {
        return read();
    } catch (const Json::exception& error) {
        throw InputError(file, (place.empty() ? "" : place + ": ") + causeOf(error));
    }
}

/// These two throw Json::exception for a value of another type. What is missing or null is empty.
const Json::array_t& listAt(const Json& object, const std::string& key);
cv::Size sizeAt(const Json& object, const std::string& widthKey, const std::string& heightKey);

/// As a list of [x, y].
Json pointsToJson(const std::vector<cv::Point2d>& points);
std::vector<cv::Point2d> pointsFromJson(const Json& list);

bool isUtf8(const std::string& text);

} // namespace kestrel::vision
