#include "widgets/flight/policy_panel.h"

#include "widgets/common/theme.h"
#include "widgets/flight/policy_graph.h"

#include <QLabel>
#include <QScrollArea>
#include <QVBoxLayout>

namespace kestrel::flight {

PolicyPanel::PolicyPanel(PolicyWatch& watch)
    : ControlPanel(watch, 250), graph_(new PolicyGraph), caption_(captionLabel()) {
    auto* view = new QScrollArea;
    view->setFrameShape(QFrame::NoFrame);
    view->setWidget(graph_);
    view->setWidgetResizable(true);
    caption_->setObjectName("caption");
    body().addWidget(view, 1);
    body().addWidget(caption_);
}

void PolicyPanel::present() {
    const Policy& policy = trained()->trials.policy();
    graph_->setPolicy(policy.network, policy.weights);
    caption_->setText(QString("%1 weights at iteration %2. Point at one to read it.")
                          .arg(policy.weights.size())
                          .arg(trained()->model->step));
    showBody();
}

} // namespace kestrel::flight
