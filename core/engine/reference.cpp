#include "core/engine/reference.h"

#include <format>

namespace kestrel {

std::string settingsReference(Studies studies) {
    std::string page =
        "# Settings\n\n"
        "Give these in `project.yaml`, with `--set KEY=VALUE` or in the Settings panel. Those marked live may\n"
        "change during a run. `kestrel settings` prints this page.\n";
    for (const StudyInfo* study : studies) {
        page += std::format("\n## {}\n\n| Setting | Default | Values | Live | Meaning |\n|---|---|---|---|---|\n",
                            study->name);
        for (const SettingSpec& spec : study->settings) {
            page += std::format("| `{}` | `{}` | {} | {} | {} |\n", spec.name, toYaml(spec.defaultValue),
                                spec.expectation(), spec.live ? "yes" : "", spec.help);
        }
    }
    return page;
}

} // namespace kestrel
