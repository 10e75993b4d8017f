#include "core/vision/labels/json_file.h"

#include "core/io/file.h"

#include <algorithm>
#include <format>

namespace kestrel::vision {

namespace fs = std::filesystem;

namespace {

/// Copying a value recurses, so depth is checked before anything is built.
class DepthCheck : public nlohmann::detail::json_sax_acceptor<Json> {
public:
    // NOLINTBEGIN(*-identifier-naming,*-shadowing-base-method): the JSON library calls these by name.
    bool start_object(std::size_t /*size*/) { return ++depth <= 32; }
    bool start_array(std::size_t size) { return start_object(size); }
    bool end_object() { return --depth >= 0; }
    bool end_array() { return end_object(); }
    // NOLINTEND(*-identifier-naming,*-shadowing-base-method)

    int depth = 0;
};

} // namespace

Json readJson(const fs::path& file) {
    const std::string text = readText(file, 256 * mebibyte);
    if (DepthCheck check; !Json::sax_parse(text, &check) && check.depth > 32) {
        throw InputError(file, "is past the limit of 32 levels of nesting");
    }
    return readingJson(file, "", [&] { return Json::parse(text); });
}

Json newDocument(Format format) {
    return {{"kestrel", format.name}, {"format", format.version}};
}

std::optional<Json> readDocument(const fs::path& file, Format format) {
    if (std::error_code error; fs::symlink_status(file, error).type() == fs::file_type::not_found) {
        return std::nullopt;
    }
    Json document = readJson(file);
    if (!document.contains("kestrel") || document["kestrel"] != std::string(format.name)) {
        throw InputError(file, std::format("is not a Kestrel {} file", format.name));
    }
    format.checkVersion(readingJson(file, "format", [&] { return document.at("format").get<std::int64_t>(); }), file);
    return document;
}

void writeDocument(const fs::path& file, const Json& document) {
    std::error_code error;
    fs::create_directories(file.parent_path(), error);
    if (error) {
        throw InputError(file.parent_path(), "cannot be created: " + error.message());
    }
    writeAtomically(file, document.dump() + "\n");
}

std::string causeOf(const Json::exception& error) {
    const std::string_view text = error.what();
    // A syntax error quotes all of the token that it broke off in, which may be an embedded image.
    const std::string_view cause = text.substr(text.find("] ") + 2);
    return std::string(cause.substr(0, cause.find("; last read")));
}

const Json::array_t& listAt(const Json& object, const std::string& key) {
    static const Json::array_t none;
    const auto list = object.find(key);
    return list == object.end() || list->is_null() ? none : list->get_ref<const Json::array_t&>();
}

cv::Size sizeAt(const Json& object, const std::string& widthKey, const std::string& heightKey) {
    const auto side = [&](const std::string& key) {
        const auto value = object.find(key);
        return value == object.end() || value->is_null() ? 0 : cvRound(std::clamp(value->get<double>(), 0.0, 1e6));
    };
    return {side(widthKey), side(heightKey)};
}

Json pointsToJson(const std::vector<cv::Point2d>& points) {
    Json list = Json::array();
    for (const cv::Point2d& point : points) {
        list.push_back({point.x, point.y});
    }
    return list;
}

std::vector<cv::Point2d> pointsFromJson(const Json& list) {
    std::vector<cv::Point2d> points;
    for (const Json& point : list) {
        points.emplace_back(point.at(0).get<double>(), point.at(1).get<double>());
    }
    return points;
}

bool isUtf8(const std::string& text) {
    try {
        return !Json(text).dump().empty();
    } catch (const Json::type_error&) {
        return false;
    }
}

} // namespace kestrel::vision
