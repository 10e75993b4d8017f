#include "core/grasp/arm/mjcf_screening.h"

#include "core/io/error.h"
#include "core/io/file.h"
#include "core/io/text.h"

#include <algorithm>
#include <format>

namespace kestrel::grasp {

namespace {

namespace fs = std::filesystem;

constexpr int mostFiles = 100;
constexpr int deepestNesting = 300;
constexpr double mostElements = 20000;
/// MuJoCo's time grows with the square of these.
constexpr double mostFrames = 2000;
constexpr std::uintmax_t largestMesh = 64 * mebibyte;

/// Elements, and those of them that are bodies, joints or sites.
using Amount = Eigen::Array2d;

/// The largest number in an attribute; 0 if it is missing.
double sizeIn(const pugi::xml_attribute& attribute) {
    double size = 0;
    for (const std::string_view word : split(attribute.value(), " \t\r\n")) {
        size = std::max(size, parseNumber<double>(word).value_or(0));
    }
    return size;
}

/// An element that has MuJoCo make or copy a large table counts as many.
Amount amountOf(const pugi::xml_node& element) {
    double elements = 1 + sizeIn(element.attribute("nrow")) * sizeIn(element.attribute("ncol")) / 1000 +
                      std::pow(sizeIn(element.attribute("params")), 2) / 10;
    for (const pugi::xml_attribute& attribute : element.attributes()) {
        const std::string_view name = attribute.name();
        const bool sizesTables = name.starts_with("nuser_") || name == "nkey" || name == "actdim" || name == "nsample";
        elements += sizesTables ? 10 * sizeIn(attribute)
                                : static_cast<double>(std::string_view(attribute.value()).size()) / 2048;
    }
    const std::string_view name = element.name();
    return {elements, name == "body" || name == "joint" || name == "freejoint" || name == "site" ? 1 : 0};
}

/// A bound on the size of one model, once MuJoCo has made the copies that it asks for.
struct Growth {
    Amount own = Amount::Zero();
    /// Among the models that it may attach, and how often it attaches one.
    Amount largestPart = Amount::Zero();
    double attachments = 0;
    /// From attaching parts of itself.
    double factor = 1;
    /// Actuators, sensors and the like are replicated with the bodies that they name.
    double dependents = 0;
    double mostCopies = 1;

    [[nodiscard]] Amount total() const {
        return (own + attachments * largestPart + Amount(dependents * (mostCopies - 1), 0)) * factor;
    }
};

/// Refuses, before MuJoCo sees them, the elements that would run code or grow without bound.
class Screening {
public:
    std::set<fs::path> files;

    Amount screenModel(const RobotXml& xml, int depth) {
        Model model{xml.file().parent_path()};
        screenFile(xml, depth, 1, model);
        return model.growth.total();
    }

private:
    struct Model {
        fs::path folder;
        Growth growth{};
    };

    void screenFile(const RobotXml& xml, int depth, double copies, Model& model) {
        if (std::string_view(xml.root().name()) == "robot") {
            xml.fail(xml.root(),
                     "is a URDF, which an MJCF file may not take in; give it as arm.file or arm.gripper_file");
        }
        files.insert(fs::canonical(xml.file()));
        screen(xml, xml.root(), depth, copies, model);
    }

    void screen(const RobotXml& xml, const pugi::xml_node& element, int depth, double copies, Model& model) {
        const std::string_view name = element.name();
        if (name == "plugin") {
            xml.fail(element, "uses a plugin, and a robot's description may not run code; remove it");
        }
        if (name == "composite" || name == "flexcomp" || name == "flex") {
            xml.fail(element, std::format("has a <{}>, and a robot must be made of rigid bodies; remove it", name));
        }
        Growth& growth = model.growth;
        if (name == "replicate") {
            copies *= std::max(1.0, sizeIn(element.attribute("count")));
            growth.mostCopies = std::max(growth.mostCopies, copies);
        } else if (name == "attach" && *element.attribute("model").value() != '\0') {
            growth.attachments += copies;
        } else if (name == "attach") {
            growth.factor *= 1 + copies;
        } else if (name == "include" || name == "model") {
            follow(xml, element, depth, copies, model);
        }
        constexpr std::array<std::string_view, 6> dependent{"actuator", "sensor",  "tendon",
                                                            "equality", "contact", "mujocoinclude"};
        growth.dependents += std::ranges::contains(dependent, element.parent().name()) ? 1 : 0;
        growth.own += copies * amountOf(element);
        if (!(growth.total() <= Amount(mostElements, mostFrames)).all() || depth > deepestNesting) {
            xml.fail(element, std::format("has more than {} elements or {} bodies, joints and sites, with their copies "
                                          "and tables, or nests them more than {} deep",
                                          mostElements, mostFrames, deepestNesting));
        }
        for (const pugi::xml_node& child : element.children()) {
            screen(xml, child, depth + 1, copies, model);
        }
    }

    void follow(const RobotXml& xml, const pugi::xml_node& element, int depth, double copies, Model& model) {
        if (++followed_ > mostFiles) {
            xml.fail(element, std::format("includes itself, or more than {} files", mostFiles));
        }
        // MuJoCo looks beside the model's main file, and then beside the including one.
        const fs::path named = element.attribute("file").value();
        std::error_code unreachable;
        const RobotXml other(fs::exists(model.folder / named, unreachable) ? model.folder / named
                                                                           : xml.file().parent_path() / named);
        if (std::string_view(element.name()) == "include") {
            screenFile(other, depth + 1, copies, model);
        } else {
            const Amount part = screenModel(other, depth + 1);
            model.growth.largestPart = model.growth.largestPart.max(part);
            // It is built even if it is never attached.
            model.growth.own[0] += part[0] / 10;
        }
    }

    int followed_ = 0;
};

} // namespace

ScreenedFiles::ScreenedFiles(const RobotXml& xml) {
    Screening screening;
    screening.screenModel(xml, 0);
    screened_ = std::move(screening.files);

    provider_.data = this;
    // MuJoCo 3.12 calls these although its header has them optional.
    provider_.mount = provider_.unmount = [](mjResource*) { return 1; };
    provider_.modified = [](const mjResource*, const char*) { return 1; };
    // MuJoCo also opens a file only to see whether it is there.
    using Bytes = std::optional<std::string>;
    provider_.open = [](mjResource* resource) {
        if (std::error_code unreachable; !fs::exists(resource->name, unreachable)) {
            return 0;
        }
        resource->data = new Bytes;
        return 1;
    };
    provider_.read = [](mjResource* resource, const void** buffer) {
        Bytes& bytes = *static_cast<Bytes*>(resource->data);
        if (!bytes) {
            bytes = static_cast<ScreenedFiles*>(resource->provider->data)->read(resource->name);
        }
        *buffer = bytes->data();
        return static_cast<int>(bytes->size());
    };
    provider_.close = [](mjResource* resource) { delete static_cast<Bytes*>(std::exchange(resource->data, nullptr)); };

    // MuJoCo takes the mount at the longest start of a path, and never tries the empty one.
    std::vector<fs::path> starts{"/", "/.", "/.."};
    std::error_code unreadable;
    starts.append_range(fs::directory_iterator("/", unreadable));
    mj_defaultVFS(&vfs_);
    for (const fs::path& start : starts) {
        mj_mountVFS(&vfs_, start.c_str(), &provider_);
    }
}

ScreenedFiles::~ScreenedFiles() {
    mj_deleteVFS(&vfs_);
}

std::string ScreenedFiles::read(const fs::path& file) noexcept {
    try {
        throwIfRefused();
        if (meshes_) {
            meshes_->spendFile(file);
        } else if (!screened_.contains(fs::canonical(file))) {
            throw InputError(file, "is not the file that was expected to be included; give its whole path");
        }
        return readFile(file, largestMesh);
    } catch (...) {
        refusal_ = std::current_exception();
        return {};
    }
}

void ScreenedFiles::throwIfRefused() const {
    if (refusal_) {
        std::rethrow_exception(refusal_);
    }
}

} // namespace kestrel::grasp
