#include "core/vision/labels/json_file.h"

#include "core/io/file.h"

#include <algorithm>
#include <format>

namespace kestrel::vision {

namespace fs = std::filesystem;

namespace {

/// Builds a document within limits. The library's own builder has none, and searches and copies an object's members for
/// each that it adds.
class Builder final : public Json::json_sax_t {
public:
    Builder(const fs::path& file, const TakeEntry& take, const Context& context)
        : file_(file), take_(take), context_(context) {}

    Json read(std::uintmax_t limit) && {
        Json::sax_parse(readText(file_, limit), this);
        return std::move(open_.front().values.at(0));
    }

    bool null() override { return add(nullptr); }
    bool boolean(bool value) override { return add(value); }
    bool number_integer(number_integer_t value) override { return add(value); }
    bool number_unsigned(number_unsigned_t value) override { return add(value); }
    bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
    bool string(string_t& value) override { return add(std::move(value)); }
    bool binary(binary_t& /*value*/) override { return add(nullptr); }
    bool start_object(std::size_t /*size*/) override { return begin(); }
    bool start_array(std::size_t /*size*/) override { return begin(); }

    bool key(string_t& name) override {
        open_.back().keys.push_back(name);
        return true;
    }

    bool end_object() override {
        Json object = Json::object();
        auto& members = object.get_ref<Json::object_t&>();
        members.reserve(open_.back().keys.size());
        // Backwards, so that a search finds the last of a repeated key, as in other readers.
        for (std::size_t i = open_.back().keys.size(); i-- > 0;) {
            members.emplace_back(std::move(open_.back().keys[i]), std::move(open_.back().values[i]));
        }
        open_.pop_back();
        return add(std::move(object));
    }

    bool end_array() override {
        Json list(std::move(open_.back().values));
        open_.pop_back();
        return add(std::move(list));
    }

    bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
        throw InputError(file_, causeOf(error));
    }

private:
    /// An object or, without keys, a list.
    struct Open {
        std::size_t heldBefore = 0;
        std::vector<std::string> keys{};
        Json::array_t values{};
    };

    bool begin() {
        if (open_.size() > 32) {
            throw InputError(file_, "is past the limit of 32 levels of nesting");
        }
        open_.push_back({held_});
        return true;
    }

    bool add(Json value) {
        if (take_ && open_.size() == 3 && !open_[1].keys.empty() && open_[2].keys.empty()) {
            context_.throwIfStopped();
            take_(open_[1].keys.back(), value);
            held_ = open_[2].heldBefore;
        } else if (++held_ > 2'000'000) {
            throw InputError(file_, "is past the limit of 2 million values");
        } else {
            open_.back().values.push_back(std::move(value));
        }
        return true;
    }

    const fs::path& file_;
    const TakeEntry& take_;
    const Context& context_;
    /// The first holds the document.
    std::vector<Open> open_ = std::vector<Open>(1);
    std::size_t held_ = 0;
};

} // namespace

Json readJson(const fs::path& file) {
    return Builder(file, {}, {}).read(256 * mebibyte);
}

Json streamJson(const fs::path& file, const TakeEntry& take, const Context& context) {
    return Builder(file, take, context).read(1024 * mebibyte);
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

void writeDocument(const fs::path& home, const fs::path& file, const Json& document) {
    std::error_code error;
    fs::path folder = home;
    for (const fs::path& name : file.lexically_relative(home).parent_path()) {
        folder /= name;
        if (fs::is_symlink(folder, error) || name == "..") {
            throw InputError(
                folder, "is a link, and annotations are written only inside their own folder; replace it with a copy");
        }
    }
    fs::create_directories(file.parent_path(), error);
    if (error) {
        throw std::system_error(error, file.parent_path().string() + ": cannot be created");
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
