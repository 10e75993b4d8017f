#include "core/vision/labels/voc.h"

#include "core/io/error.h"
#include "core/io/file.h"
#include "core/io/text.h"
#include "core/vision/labels/class_names.h"

#include <pugixml.hpp>

#include <algorithm>
#include <cstring>
#include <format>
#include <sstream>

namespace kestrel::vision {

namespace fs = std::filesystem;

namespace {

/// VOC names a box's first and last pixel, counted from 1, so a box narrower than a pixel has `first` a little past
/// `last`. Tools that count from 0 begin at 0.
std::pair<double, double> edgesOf(double first, double last) {
    if (first - last >= 1) {
        std::swap(first, last);
    }
    return {first >= 0 ? std::max(first - 1, 0.0) : first - 1, last};
}

class VocReader {
public:
    explicit VocReader(const fs::path& file) : file_(file), text_(readFile(file, 4 * mebibyte)) {}

    [[nodiscard]] std::optional<LabelFile> read() const {
        pugi::xml_document document;
        const auto parsed = document.load_buffer(text_.data(), text_.size());
        if (!parsed) {
            fail(parsed.offset, std::format("is not well-formed XML: {}", parsed.description()));
        }
        const pugi::xml_node root = document.child("annotation");
        if (!root) {
            return std::nullopt;
        }
        const auto side = [&](const char* name) {
            const pugi::xml_node size = root.child("size");
            const auto number = numberIn(size, name);
            // A word, such as None, states no size.
            if (!number && std::strpbrk(size.child_value(name), "0123456789") != nullptr) {
                fail(size.offset_debug(), std::format("<size><{}> needs a number of pixels", name));
            }
            return cvRound(std::clamp(number.value_or(0), 0.0, 1e6));
        };
        LabelFile read{.file = file_, .size = {side("width"), side("height")}};
        for (const pugi::xml_node object : root.children("object")) {
            read.add(regionOf(object));
        }
        return read;
    }

private:
    [[noreturn]] void fail(std::ptrdiff_t offset, const std::string& cause) const {
        const std::string_view before = std::string_view(text_).substr(0, offset);
        throw InputError(file_, 1 + std::ranges::count(before, '\n'), cause);
    }

    static std::optional<double> numberIn(pugi::xml_node parent, const char* name) {
        const auto number = parseNumber<double>(trimmed(parent.child_value(name)));
        return number && std::isfinite(*number) ? number : std::nullopt;
    }

    [[nodiscard]] Region regionOf(pugi::xml_node object) const {
        const auto coordinate = [&](const char* name) {
            const auto number = numberIn(object.child("bndbox"), name);
            if (!number) {
                fail(object.offset_debug(),
                     std::format("this object needs a number, with a decimal point if any, in <bndbox><{}>", name));
            }
            return *number;
        };
        const auto [left, right] = edgesOf(coordinate("xmin"), coordinate("xmax"));
        const auto [top, bottom] = edgesOf(coordinate("ymin"), coordinate("ymax"));
        const std::string difficult = lowerCase(trimmed(object.child_value("difficult")));
        Region region{trimmed(object.child_value("name")),
                      Shape::Box,
                      {{left, top}, {right, bottom}},
                      difficult == "1" || difficult == "true"};
        if (const std::string fault = faultOf(region); !fault.empty()) {
            fail(object.offset_debug(), "this object " + fault);
        }
        return region;
    }

    fs::path file_;
    std::string text_;
};

void addText(pugi::xml_node parent, const char* name, const std::string& text) {
    parent.append_child(name).text().set(text.c_str());
}

void addNumber(pugi::xml_node parent, const char* name, double number) {
    addText(parent, name, std::format("{:.10g}", number));
}

} // namespace

std::optional<LabelFile> readVoc(const fs::path& file) {
    return VocReader(file).read();
}

std::string vocText(const ExportedPicture& picture) {
    pugi::xml_document document;
    pugi::xml_node root = document.append_child("annotation");
    addText(root, "folder", picture.image.parent_path().filename().string());
    addText(root, "filename", picture.image.filename().string());
    const pugi::xml_node size = root.append_child("size");
    addNumber(size, "width", picture.size.width);
    addNumber(size, "height", picture.size.height);
    addNumber(size, "depth", 3);
    addNumber(root, "segmented", 0);
    for (const Region& region : picture.regions) {
        const cv::Rect2d box = region.bounds();
        pugi::xml_node object = root.append_child("object");
        addText(object, "name", region.className);
        addText(object, "pose", "Unspecified");
        addNumber(object, "truncated", 0);
        addNumber(object, "difficult", region.ignore ? 1 : 0);
        const pugi::xml_node corners = object.append_child("bndbox");
        addNumber(corners, "xmin", box.x + 1);
        addNumber(corners, "ymin", box.y + 1);
        addNumber(corners, "xmax", box.br().x);
        addNumber(corners, "ymax", box.br().y);
    }
    std::ostringstream text;
    document.save(text);
    return std::move(text).str();
}

} // namespace kestrel::vision
