#include "widgets/navigation/plugin.h"

#include "widgets/navigation/arena_panel.h"
#include "widgets/navigation/network_view.h"
#include "widgets/navigation/robot_panel.h"

namespace kestrel::navigation {

namespace {

/// The arena of the run that is shown, and its champion driving there.
class NavigationWorkspace : public Workspace {
public:
    explicit NavigationWorkspace(Session& session) : document_(session) {}

    [[nodiscard]] std::vector<Panel> panels() const override {
        return {{"Arena", arena_.get(), 0, 50}, {"Network", network_.get(), 1, 24}, {"Robot", robot_.get(), 2, 26}};
    }

    [[nodiscard]] WorkspaceActions actions() const override { return {.menus = {arena_->menuAction()}}; }

    [[nodiscard]] QString unsaved() const override { return document_.unsaved(); }

private:
    Document document_;
    LiveDrive drive_{document_};
    // The panels refer to the above, so they leave their docks before that goes.
    std::unique_ptr<ArenaPanel> arena_ = std::make_unique<ArenaPanel>(drive_);
    std::unique_ptr<NetworkView> network_ = std::make_unique<NetworkView>(drive_);
    std::unique_ptr<RobotPanel> robot_ = std::make_unique<RobotPanel>(drive_);
};

} // namespace

StudyPlugin plugin() {
    return {.study = &study(),
            .sample = "khepera-maze",
            .dataName = {},
            .fileFilter = {},
            .accepts = [](const Paths&) { return false; },
            .arrangement = Arrangement::Corner,
            .makeWorkspace = [](Session& session) { return std::make_unique<NavigationWorkspace>(session); }};
}

} // namespace kestrel::navigation
