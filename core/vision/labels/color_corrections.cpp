#include "core/vision/labels/color_corrections.h"

#include "core/vision/detector/segmentation.h"
#include "core/vision/labels/json_file.h"

#include <format>

namespace kestrel::vision {

namespace fs = std::filesystem;

namespace {

constexpr Format colorsFormat{"colours"};
constexpr std::string_view colorsFile = "colors.json";

const char* listName(bool belongs) {
    return belongs ? "add" : "remove";
}

} // namespace

ColorCorrections loadColorCorrections(const fs::path& annotations) {
    const fs::path file = annotations / colorsFile;
    const auto document = annotations.empty() ? std::nullopt : readDocument(file, colorsFormat);
    if (!document) {
        return {};
    }
    return readingJson(file, "classes", [&] {
        ColorCorrections corrections;
        for (const auto& [name, lists] : document->at("classes").get_ref<const Json::object_t&>()) {
            auto& colors = corrections[name];
            for (const bool belongs : {true, false}) {
                for (const Json& code : lists.at(listName(belongs))) {
                    if (!code.is_number_unsigned() || code.get<std::uint64_t>() >= detector::colorCodes) {
                        throw InputError(file, std::format("class '{}' has {:.40}, and colour codes run from 0 to {}",
                                                           name, code.dump(), detector::colorCodes - 1));
                    }
                    colors[code.get<detector::ColorCode>()] = belongs;
                }
            }
        }
        return corrections;
    });
}

void saveColorCorrections(const ColorCorrections& corrections, const fs::path& annotations) {
    if (annotations.empty()) {
        throw InputError("Colour corrections are kept in a project, and these pictures were opened without one.");
    }
    // Throws for a file that is damaged or too new, which must not be replaced.
    loadColorCorrections(annotations);
    Json document = newDocument(colorsFormat);
    document["classes"] = Json::object();
    for (const auto& [name, colors] : corrections) {
        Json& lists = document["classes"][name] = {{listName(true), Json::array()}, {listName(false), Json::array()}};
        for (const auto& [code, belongs] : colors) {
            lists[listName(belongs)].push_back(code);
        }
    }
    writeDocument(annotations, annotations / colorsFile, document);
}

} // namespace kestrel::vision
