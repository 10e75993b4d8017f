#pragma once

#include "widgets/common/study_plugin.h"
#include "widgets/flight/control_panel.h"

class QDockWidget;

namespace kestrel::flight {

/// The panels of a policy, among those of its model. They come to the front when the project gets a task, and close
/// when it has none.
class ControlDocks : public QObject {
    Q_OBJECT

public:
    explicit ControlDocks(Session& session);

    /// These and `modelPanels`, which lie in three columns, in their default order.
    [[nodiscard]] std::vector<Panel> among(std::vector<Panel> modelPanels) const;

private:
    [[nodiscard]] bool wanted() const;
    [[nodiscard]] QList<QDockWidget*> docks() const;
    void followTask();
    void closeIfUnwanted();

    PolicyWatch watch_;
    std::array<std::unique_ptr<ControlPanel>, 4> panels_;
    /// Empty until the window has its layout.
    std::optional<bool> followed_;
};

} // namespace kestrel::flight
