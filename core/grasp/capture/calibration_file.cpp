#include "core/grasp/capture/calibration_file.h"

#include "core/io/error.h"
#include "core/io/file.h"
#include "core/io/number_table.h"
#include "core/io/text.h"
#include "core/io/yaml_file.h"

#include <opencv2/core.hpp>
#include <pugixml.hpp>

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <ranges>

namespace kestrel::grasp {

namespace fs = std::filesystem;

namespace {

constexpr std::size_t mostGroups = 500;
constexpr std::size_t longestName = 1000;

using Keys = std::initializer_list<std::string_view>;

const Keys matrixNames{"camera_matrix", "cameramatrix", "intrinsic_matrix", "intrinsics", "k", "cam_k", "mtx"};

/// Takes the focal lengths and the principal point. Rows and columns may be swapped: the zeros tell which.
Camera fromMatrix(const std::vector<double>& numbers, const fs::path& file) {
    const std::size_t count = numbers.size();
    if (count != 9 && count != 12 && count != 16) {
        throw InputError(file, std::format("the camera matrix has {} numbers, and needs the 9 of a 3×3 matrix", count));
    }
    cv::Matx33d k(cv::Mat1d(numbers).reshape(1, count == 16 ? 4 : 3)(cv::Rect(0, 0, 3, 3)));
    k = k(2, 0) != 0 && k(0, 2) == 0 ? k.t() : k;
    if (k(2, 0) != 0 || k(2, 1) != 0 || k(1, 0) != 0 || k(2, 2) != 1 || std::abs(k(0, 1)) > 0.002 * k(0, 0)) {
        throw InputError(file, "is not a camera matrix, whose rows are (fx 0 cx), (0 fy cy) and (0 0 1)");
    }
    return {k(0, 0), k(1, 1), k(0, 2), k(1, 2)};
}

/// A group of named values, whatever their letter case.
class Section {
public:
    Section(fs::path file, std::map<std::string, YAML::Node> values)
        : file_(std::move(file)), values_(std::move(values)) {}

    [[nodiscard]] const YAML::Node* find(Keys names) const {
        const auto* name =
            std::ranges::find_if(names, [&](std::string_view n) { return values_.contains(std::string(n)); });
        return name == names.end() ? nullptr : &values_.at(std::string(*name));
    }

    [[nodiscard]] bool describesCamera() const { return find({"fx"}) != nullptr || find(matrixNames) != nullptr; }

    [[nodiscard]] Camera camera() const {
        Camera camera = find({"fx"}) == nullptr
                            ? fromMatrix(numbers(matrixNames), file_)
                            : Camera{number({"fx"}), number({"fy"}), number({"cx", "ppx"}), number({"cy", "ppy"})};
        if (const Keys width{"width", "image_width", "xres"}; find(width) != nullptr) {
            const cv::Size2d size(number(width), number({"height", "image_height", "yres"}));
            if (std::min(size.width, size.height) < 0 || std::max(size.width, size.height) > 1e5) {
                throw InputError(
                    file_, std::format("has the image size {}×{}, which must be in pixels", size.width, size.height));
            }
            camera.size = size;
        }
        readDistortion(camera);
        return camera;
    }

private:
    void collect(const YAML::Node& node, std::vector<double>& numbers) const {
        if (node.IsScalar()) {
            const auto number = parseNumber<double>(node.Scalar());
            if (!number || !std::isfinite(*number)) {
                const std::string cause = std::format("'{:.40}' is not a number", node.Scalar());
                throw node.Mark().is_null() ? InputError(file_, cause) : InputError(file_, lineOf(node), cause);
            }
            numbers.push_back(*number);
        }
        for (std::size_t i = 0; node.IsSequence() && i < node.size(); ++i) {
            collect(node[i], numbers);
        }
    }

    [[nodiscard]] std::vector<double> numbers(Keys names) const {
        std::vector<double> numbers;
        if (const YAML::Node* node = find(names)) {
            collect(*node, numbers);
        }
        return numbers;
    }

    [[nodiscard]] double number(Keys names) const {
        const auto found = numbers(names);
        if (found.size() != 1) {
            throw InputError(file_, std::format("needs one number for '{}'", *names.begin()));
        }
        return found.front();
    }

    /// In lower case; empty if there is none.
    [[nodiscard]] std::string text(Keys names) const {
        const YAML::Node* node = find(names);
        return node != nullptr ? lowerCase(node->Scalar()) : "";
    }

    void readDistortion(Camera& camera) const {
        const std::string model = text({"distortion_model", "model", "camera_model", "type"});
        // RealSense also numbers its models: 0 is none, 3 F-theta and 5 Kannala-Brandt. Its three Brown-Conrady models
        // all take undistorted to distorted, as OpenCV's does.
        camera.fisheye = model == "equidistant" || model.contains("fisheye") || model.contains("kannala") ||
                         model == "5" || std::ranges::contains(Keys{"1", "true"}, text({"fisheye_model", "fisheye"}));
        camera.distortion = numbers({"coeffs", "d"});
        for (const auto& [name, node] : values_) {
            if (name.starts_with("dist") && node.IsSequence()) {
                camera.distortion = numbers({name});
            }
        }
        if (camera.distortion.empty()) {
            for (const std::string_view name : {"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"}) {
                if (!(camera.fisheye && name.starts_with('p'))) {
                    camera.distortion.push_back(find({name}) != nullptr ? number({name}) : 0);
                }
            }
        }
        const std::size_t count = camera.distortion.size();
        if (camera.fisheye && count >= 4) {
            camera.distortion.resize(4);
        } else if (model.ends_with("none") || model == "0" || cv::norm(camera.distortion) == 0) {
            camera.distortion.clear();
        } else if (model.contains("theta") || model == "3" ||
                   !std::ranges::contains(std::array{4U, 5U, 8U, 12U, 14U}, count)) {
            throw InputError(
                file_, std::format("has {} distortion coefficients of the model '{:.40}'; Kestrel reads 4, 5, 8, 12 "
                                   "or 14 of Brown-Conrady, or 4 of the equidistant model",
                                   count, model));
        }
    }

    fs::path file_;
    std::map<std::string, YAML::Node> values_;
};

/// Groups by their dotted path. Keys with dots, such as `Camera.fx`, count as nested, and a matrix stands for its
/// `data`.
using Groups = std::map<std::string, std::map<std::string, YAML::Node>>;

std::string parentOf(const std::string& path) {
    return path.substr(0, path.rfind('.'));
}

void gather(const YAML::Node& node, const std::string& path, const fs::path& file, Groups& groups) {
    for (const auto& child : node) {
        const std::string name = path + "." + lowerCase(child.first.Scalar());
        if (name.size() > longestName || groups.size() > mostGroups) {
            throw InputError(
                file, lineOf(child.first),
                std::format("is past the limit of {} groups, with names of {} letters", mostGroups, longestName));
        }
        const YAML::Node& value = child.second;
        if (value.IsMap() && !value["data"]) {
            gather(value, name, file, groups);
        } else {
            const auto dot = name.rfind('.');
            groups[name.substr(0, dot)].emplace(name.substr(dot + 1), value.IsMap() ? value["data"] : value);
        }
    }
}

Camera fromDocument(const YAML::Node& root, const fs::path& file, CameraRole role) {
    if (root.IsSequence()) {
        return Section(file, {{"k", root}}).camera();
    }
    Groups groups;
    gather(root, "", file, groups);
    const Groups coefficients = groups | std::views::filter([](const auto& group) {
                                    return group.first.substr(parentOf(group.first).size()).starts_with(".dist");
                                }) |
                                std::ranges::to<Groups>();
    std::erase_if(groups, [&](const auto& group) { return !Section(file, group.second).describesCamera(); });
    if (groups.empty()) {
        throw InputError(file,
                         "holds no calibration: expected fx, fy, cx and cy, or camera_matrix, K or intrinsic_matrix");
    }
    const auto names = groups | std::views::keys | std::ranges::to<std::vector>();
    if (groups.size() > 1) {
        std::erase_if(groups, [&](const auto& group) {
            const std::string& name = group.first;
            const bool depth = name.contains("depth");
            return role == CameraRole::Depth ? !depth || name.contains("aligned")
                                             : depth || !(name.contains("colo") || name.contains("rgb"));
        });
    }
    if (groups.size() != 1) {
        throw InputError(
            file, std::format("describes several cameras ({:.200}), and none is clearly the {} one; keep only that one",
                              join(names, ", "), role == CameraRole::Color ? "colour" : "depth"));
    }
    // A group of distortion coefficients goes with the camera beside it or over it.
    auto& [chosen, values] = *groups.begin();
    for (const auto& [name, more] : coefficients) {
        if (parentOf(name) == chosen || parentOf(name) == parentOf(chosen)) {
            values.insert_range(more);
        }
    }
    return Section(file, values).camera();
}

/// Each child of the root is a value, a list of them, or a matrix with `data`. OpenCV's own reader recurses without a
/// limit, so that a deeply nested file would end the program.
YAML::Node fromOpenCvXml(const std::string& text, const fs::path& file) {
    pugi::xml_document document;
    if (const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size()); !result) {
        throw InputError(file, 1 + std::ranges::count(text | std::views::take(result.offset), '\n'),
                         std::format("is not XML as OpenCV writes it: {}", result.description()));
    }
    YAML::Node root(YAML::NodeType::Map);
    for (const pugi::xml_node& node : document.document_element().children()) {
        const auto words = split((node.child("data") ? node.child("data") : node).child_value(), " \t\r\n\"") |
                           std::ranges::to<std::vector<std::string>>();
        if (!words.empty()) {
            root.force_insert(node.name(), words.size() == 1 ? YAML::Node(words.front()) : YAML::Node(words));
        }
    }
    return root;
}

} // namespace

Camera readCamera(const fs::path& file, CameraRole role) {
    const std::string text = readText(file, mebibyte);
    const std::string extension = lowerCase(file.extension().string());
    const bool named =
        extension == ".yaml" || extension == ".yml" || extension == ".json" || std::ranges::count(text, ':') > 3;
    Camera camera = extension == ".xml" ? fromDocument(fromOpenCvXml(text, file), file, role)
                    : named             ? fromDocument(parseYaml(text, file), file, role)
                                        : fromMatrix(parseNumberTable(text, file), file);
    if (std::min(camera.fx, camera.fy) < 20 || std::max(camera.fx, camera.fy) > 1e5) {
        throw InputError(file,
                         std::format("has the focal lengths {} and {}, which must be in pixels", camera.fx, camera.fy));
    }
    if (std::max(camera.fx / camera.fy, camera.fy / camera.fx) > 4 ||
        std::max(std::abs(camera.cx), std::abs(camera.cy)) > 1e5 || cv::norm(camera.distortion) > 1e6) {
        throw InputError(
            file,
            std::format("describes no real lens, with fx {:g}, fy {:g}, cx {:g}, cy {:g} and the distortion {::g}",
                        camera.fx, camera.fy, camera.cx, camera.cy, camera.distortion));
    }
    return camera;
}

Camera fitToImage(Camera camera, cv::Size size, const fs::path& file) {
    if (!camera.size.empty() && camera.size != size) {
        if (std::abs(camera.size.aspectRatio() / size.aspectRatio() - 1) > 0.001) {
            throw InputError(
                file, std::format("is for {}×{} images, and this one is {}×{}; use the calibration of that resolution",
                                  camera.size.width, camera.size.height, size.width, size.height));
        }
        const double scale = static_cast<double>(size.width) / camera.size.width;
        camera.fx *= scale;
        camera.fy *= scale;
        camera.cx = (camera.cx + 0.5) * scale - 0.5;
        camera.cy = (camera.cy + 0.5) * scale - 0.5;
    }
    if (camera.size.empty() &&
        std::max(std::abs(camera.cx / size.width - 0.5), std::abs(camera.cy / size.height - 0.5)) > 0.2) {
        throw InputError(
            file, std::format("has its centre at ({:.0f}, {:.0f}), far from that of a {}×{} image; use the calibration "
                              "of that resolution, or add width and height if the image is cropped",
                              camera.cx, camera.cy, size.width, size.height));
    }
    camera.size = size;
    return camera;
}

} // namespace kestrel::grasp
