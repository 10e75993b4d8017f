#include "core/vision/split.h"

#include "core/vision/learning/recognizer.h"
#include "core/vision/learning/training_set.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace kestrel::vision {

std::vector<Role> splitOf(const std::vector<Picture>& pictures, const Settings& settings) {
    constexpr std::size_t shortestBlock = 2;
    const double share = settings.real("holdout.share");
    const bool byFolder = settings.get<std::string>("holdout.by") == "folder";
    std::vector<Role> roles;
    for (const auto sequence :
         pictures | std::views::chunk_by([](const Picture& a, const Picture& b) { return a.sequence == b.sequence; })) {
        const Picture& first = sequence.front();
        const std::size_t size = sequence.size();
        const auto held = static_cast<std::size_t>(std::lround(share * static_cast<double>(size)));
        if (first.file.empty() || byFolder || held < shortestBlock) {
            const bool out = first.file.empty() ? first.sequence == "drawn/unseen"
                                                : Random(0, first.sequence).chance(share) && size < pictures.size();
            roles.insert(roles.end(), size, out ? Role::HeldOut : Role::Training);
            continue;
        }
        // The block comes last, so that it has one border with the training pictures and not two.
        const std::size_t gap = std::min<std::size_t>(size - held, 1 + size / 100);
        roles.insert(roles.end(), size - held - gap, Role::Training);
        roles.insert(roles.end(), gap, Role::Gap);
        roles.insert(roles.end(), held, Role::HeldOut);
    }
    return roles;
}

std::vector<std::size_t> unseenBy(const Recognizer& recognizer, const std::vector<Picture>& pictures,
                                  const std::vector<Role>& roles) {
    std::vector<std::size_t> unseen;
    for (std::size_t i = 0; i < pictures.size(); ++i) {
        if (roles[i] == Role::HeldOut && !std::ranges::binary_search(recognizer.learntFrom, identityOf(pictures[i]))) {
            unseen.push_back(i);
        }
    }
    return unseen;
}

} // namespace kestrel::vision
