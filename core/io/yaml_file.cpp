#include "core/io/yaml_file.h"

#include "core/io/error.h"
#include "core/io/file.h"

#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>

#include <ranges>
#include <set>
#include <sstream>
#include <utility>

namespace kestrel {

namespace {

constexpr auto pastTheLimit =
    "is past the limit of 32 levels of nesting, 100,000 values and 4 MiB with aliases expanded";

/// With every alias expanded.
struct Bulk {
    int values = 0;
    std::size_t bytes = 0;
};

void check(const YAML::Node& node, const std::filesystem::path& file, int depth, Bulk& bulk) {
    bulk.bytes += node.Scalar().size();
    if (depth > 32 || ++bulk.values > 100'000 || bulk.bytes > 4 * mebibyte) {
        throw InputError(file, lineOf(node), pastTheLimit);
    }
    std::set<std::string> keys;
    for (const auto& child : node) {
        if (node.IsMap()) {
            const std::string& key = child.first.Scalar();
            if (key.size() > 200) {
                throw InputError(file, lineOf(child.first), "has a name past the limit of 200 characters");
            }
            if (!keys.insert(key).second) {
                throw InputError(file, lineOf(child.first), "'" + key + "' is given twice; keep one");
            }
        }
        check(node.IsMap() ? child.second : static_cast<const YAML::Node&>(child), file, depth + 1, bulk);
    }
}

/// yaml-cpp 0.8 takes a stray comma for an empty document and stays on it, so that LoadAll fills all memory.
class StallWatch : public YAML::EventHandler {
public:
    void OnDocumentStart(const YAML::Mark& mark) override {
        if (std::exchange(last_, mark.pos) == mark.pos) {
            throw YAML::ParserException(mark, "has a stray character, such as a comma outside brackets");
        }
    }
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
    void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
    void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
    void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {}
    void OnSequenceEnd() override {}
    void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {}
    void OnMapEnd() override {}

private:
    int last_ = -1;
};

void requireEnd(const std::string& text) {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    for (StallWatch watch; parser.HandleNextDocument(watch);) {
    }
}

} // namespace

YAML::Node parseYaml(const std::string& text, const std::filesystem::path& file) {
    try {
        requireEnd(text);
        auto documents = YAML::LoadAll(text) |
                         std::views::filter([](const YAML::Node& node) { return !node.IsNull(); }) |
                         std::ranges::to<std::vector>();
        // A message that `rostopic echo` printed again and again is still one.
        for (const YAML::Node& later : documents | std::views::drop(1)) {
            if (!later.IsMap() || !documents.front().IsMap() || !documents.front()["header"]) {
                throw InputError(file, lineOf(later), "begins a second document; remove the --- before it");
            }
        }
        const YAML::Node root = documents.empty() ? YAML::Node() : documents.front();
        Bulk bulk;
        check(root, file, 0, bulk);
        return root;
    } catch (const YAML::DeepRecursion& error) {
        throw InputError(file, static_cast<std::size_t>(error.mark.line) + 1, pastTheLimit);
    } catch (const YAML::Exception& error) {
        throw InputError(file, static_cast<std::size_t>(error.mark.line) + 1,
                         error.msg + (text.contains('\t') || text.contains("\u00A0")
                                          ? "; YAML takes plain spaces, and not tabs or no-break spaces"
                                          : ""));
    }
}

YAML::Node readYaml(const std::filesystem::path& file) {
    return parseYaml(readText(file, mebibyte), file);
}

std::size_t lineOf(const YAML::Node& node) {
    return static_cast<std::size_t>(node.Mark().line) + 1;
}

} // namespace kestrel
