#include "core/grasp/world/outcome.h"

namespace kestrel::grasp {

std::string Outcome::describe() const {
    if (lifted) {
        return success() ? "lifted the target" : "lifted the wrong block";
    }
    return several ? "lifted more than one block" : "lifted nothing";
}

} // namespace kestrel::grasp
